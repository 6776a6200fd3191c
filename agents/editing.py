"""The files that a tool call is about to write to, as each agent's hook tells of it."""

from typing import Any

from agents.readers.base import patched_files, spell_out, text_of
from agents.readers.claude import EDITING_TOOLS


def files_to_edit(tool: str, tool_input: Any) -> list[str]:
    if tool == "apply_patch":
        return list(patched_files(spell_out(tool_input)))
    if tool not in EDITING_TOOLS or not isinstance(tool_input, dict):
        return []
    path = text_of(tool_input.get("file_path") or tool_input.get("notebook_path"))
    return [path] if path and "\0" not in path else []
