"""The text in a record: decoding it, spelling it out, and clipping what is long."""

import json
import re
from hashlib import sha256
from typing import Any

import msgspec

from core.text.excerpts import around_a_cut
from core.text.redaction import redact

# Characters kept from each end of a tool's input or output.
KEPT = 1000
LONGEST = 2 * KEPT + 200

_NOT_PROSE = re.compile(r"[0-9_:=-]")
_REMINDER = re.compile(r"<system-reminder>.*?</system-reminder>", re.DOTALL)
_PATCHED = re.compile(r"\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)(?=\\n|$)", re.MULTILINE)


def decoded(text: bytes | str) -> Any:
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:
        # JavaScript writes half an emoji when it shortens a string, which msgspec refuses.
        return msgspec.json.decode(json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace"))


def fingerprint(text: str) -> int:
    return int.from_bytes(sha256(text.encode()).digest()[:8], signed=True)


def text_of(content: Any) -> str:
    """The text in a string, a block or a list of blocks."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    if isinstance(content, dict):
        return text_of(content.get("text") or content.get("content"))
    return ""


def spell_out(arguments: Any) -> str:
    """A call's arguments as lines of plain text: JSON's escapes would glue words together."""
    if not isinstance(arguments, dict):
        return arguments if isinstance(arguments, str) else ""
    return "\n".join(
        f"{name}: {value if isinstance(value, str) else msgspec.json.encode(value).decode()}"
        for name, value in arguments.items()
    )


def patched_files(patch: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name.strip() for name in _PATCHED.findall(patch)))


def clip(text: str) -> str:
    """Keep the start and the end of a tool's text, cut between lines where it has them."""
    if "<system-reminder>" in text:
        text = _REMINDER.sub("", text)
    text = text.strip()
    if len(text) > LONGEST and _cut_would_split_a_secret(text):
        text = redact(text)
    if len(text) <= LONGEST:
        return text
    head, tail = text[:KEPT], text[-KEPT:]
    head = head.rpartition("\n")[0] or head
    tail = tail.partition("\n")[2] or tail
    return around_a_cut(text, head, tail)


def _cut_would_split_a_secret(text: str) -> bool:
    """Half a secret is not recognised on its way out. Redacting all output would slow an import."""
    if "PRIVATE KEY" in text:
        return True
    cuts = [KEPT] * ("\n" not in text[1:KEPT]) + [len(text) - KEPT] * ("\n" not in text[-KEPT:])
    return any(_may_be_secret(text, cut) for cut in cuts)


def _may_be_secret(text: str, cut: int) -> bool:
    around = text[text.rfind(" ", 0, cut - 40) + 1 : cut + 200]
    return bool(_NOT_PROSE.search(around)) and redact(around) != around
