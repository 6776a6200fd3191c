"""Uses an installed wheel as a new user would: a command, the hook, and each page with its files."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx2

with tempfile.TemporaryDirectory() as home:
    Path(home, "config.toml").write_text("download_embeddings = false\n")
    environment = {"PATH": os.environ["PATH"], "HOME": home, "NASEEM_HOME": home, "NASEEM_PORT": "0"}

    def naseem(*arguments: str, stdin: str = "") -> str:
        command = [Path(sys.executable).with_name("naseem"), *arguments]
        return subprocess.check_output(command, cwd=home, env=environment, input=stdin, text=True)

    try:
        naseem("remember", "My name is Dana")
        assert "Name: Dana" in naseem(
            "hook", "--agent", "claude", stdin='{"hook_event_name": "SessionStart"}'
        )
        assert "codebase-review" in naseem("skills")
        with httpx2.Client(follow_redirects=True, trust_env=False) as browser:
            start = browser.get(naseem("open", "--print").strip())
            links = set(re.findall(r'(?:href|src)="(/[^"#]*)', start.text))
            assert {"/memory/", "/static/naseem.css"} <= links
            for link in links:
                browser.get(start.url.join(link)).raise_for_status()
    finally:
        naseem("stop")
print("The installed wheel works.")
