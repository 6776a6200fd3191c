"""What an editing call added to a file, read from its arguments as History keeps them."""

import re

from agents.turn import ToolCall

_OLD = r"old_?(?:string|str|text)"
_NEW = r"new_?(?:string|str|text)|content|file_text"
_OTHER = r"replace_?all|expected_replacements|instruction|(?:file_?)?path"
_ARGUMENT = re.compile(rf"^(?:(?P<old>{_OLD})|(?P<new>{_NEW})|{_OTHER}): ", re.IGNORECASE | re.MULTILINE)
_LEFT_OUT = re.compile(r"\n\[… [\d,]+ characters left out …\]\n")
_PATCH_HEADER = re.compile(r"^\*\*\* \w+ File: (.+)$", re.MULTILINE)


def added_text(call: ToolCall, path: str) -> str:
    """Of a long edit, History has only the start. What may be half a paragraph or list is left out."""
    known, *rest = _LEFT_OUT.split(call.input)
    if _PATCH_HEADER.search(known):
        _, *parts = _PATCH_HEADER.split(known)
        lines = dict(zip(parts[::2], parts[1::2], strict=True)).get(path, "").split("\n")
        new, old = ([line[1:] for line in lines if line.startswith(sign)] for sign in "+-")
    else:
        new, old = _argument(known, "new"), _argument(known, "old")
    # An edit repeats the lines around it. Blank lines and code fences give the rest its shape.
    added = "\n".join(line for line in new if not (line.strip(" `") and line in old))
    is_cut = bool(rest) and not added.endswith("\n")
    return (added.rpartition("\n\n")[0] if is_cut else added).strip()


def _argument(spelled: str, which: str) -> list[str]:
    names = list(_ARGUMENT.finditer(spelled))
    ends = [*(each.start() for each in names[1:]), len(spelled)]
    values = (spelled[name.end() : end] for name, end in zip(names, ends, strict=False) if name[which])
    return next(values, "").split("\n")
