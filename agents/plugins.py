"""For an agent that takes JavaScript in place of hook commands."""

import json
from pathlib import Path


def plugin_text(source: Path, **constants: object) -> str:
    """One file that stands alone: the constants, the bridge to `naseem hook`, and the agent's own part."""
    heading = "// Written by `naseem connect`, and removed by `naseem disconnect`."
    declared = [f"const {name} = {json.dumps(value)};" for name, value in constants.items()]
    parts = [path.read_text(encoding="utf-8") for path in (Path(__file__).with_name("bridge.js"), source)]
    return "\n".join([heading, *declared, "", *parts])
