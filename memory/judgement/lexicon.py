import tomllib
from pathlib import Path
from typing import Any


def lexicon(name: str) -> dict[str, Any]:
    """The word lists in NAME.toml, beside this file."""
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))
