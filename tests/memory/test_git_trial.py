import json
import os
import subprocess
import sys
from pathlib import Path


def test_filing_among_random_git_commands_loses_nothing_blocks_nothing_and_stages_nothing_private(tmp_path):
    """`python -m benchmarks.git_trial` runs more of them."""
    command = [sys.executable, "-m", "benchmarks.git_trial", "12", "50"]
    root, env = Path(__file__).parents[2], os.environ | {"TMPDIR": str(tmp_path)}
    done = subprocess.run(command, cwd=root, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert result["faults"] == {}, done.stderr
    assert result["facts"] > 60 and result["shared"] > 5
    assert not [name for name in result if name.startswith("refused")], done.stderr
