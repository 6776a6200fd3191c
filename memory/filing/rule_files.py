"""The rules in an agent's own instruction or memory file, each with all that qualifies it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from core.files import read_bytes
from core.text import front_matter
from core.text.words import phrases
from memory.judgement.facts import read_fact
from memory.store.blocks import Block
from memory.store.document import Document
from memory.store.entries import Entry

LONGEST_RULE = 600
LONGEST_MEMORY = 2000
_FIELD = re.compile(r"^\s*(\w+):[ \t]*[\"']?(.*?)[\"']?\s*$", re.MULTILINE)
_PATHS = re.compile(r"^(?:paths|globs|applyTo):(.*(?:\n\s*- .*)*)", re.MULTILINE)
_NO_RULE = re.compile(
    r"@\S+$|~~.*~~$|\[[^\]]*\]\([^)]*\)|!\[|\||\[[ xX]\]"
    r"|.{0,40}\bthis (?:file|document) (?:provides|contains)",
    re.IGNORECASE | re.DOTALL,
)
_LEADS_IN = re.compile(
    r":[*_]*$|^([*_]{2})[^*_]+(?<![.!])\1$|\b(?:the following|of these|below|to avoid)\W*$"
)
# A mark that stands alone says "do" or "never", which must survive in words.
_MARKS = {"❌": "Never", "🚫": "Never", "⛔": "Never", "✅": "Do"}
_WARNS = phrases(
    r"anti.?patterns?, bad, wrong, mistakes?, pitfalls?, deprecated, legacy, old, don'?ts, always"
)


@dataclass(frozen=True)
class Rule:
    words: str
    # What the front matter, the headings and the lead-in say of it, outermost first.
    qualifiers: tuple[str, ...] = ()
    # A memory's `type`: user, feedback, project or reference.
    kind: str = ""

    @property
    def text(self) -> str:
        """ "Never: Push to the release branch" means the opposite of its words alone."""
        return ": ".join([*self.qualifiers, self.words])


def rules_in(path: Path) -> tuple[Rule, ...]:
    """Raises Unavailable for a file that cannot be read as text."""
    return _rules(path.name, read_bytes(path), path.parent.name == "memory")


def rules_of(markdown: str) -> tuple[Rule, ...]:
    return _rules("rules.md", markdown.encode(errors="replace"), False)


@lru_cache(maxsize=64)
def _rules(name: str, content: bytes | None, is_memory: bool) -> tuple[Rule, ...]:
    document = Document(name, content)
    front = (front_matter.split(document.text)[0] or "").replace("\r", "")
    fields = dict(_FIELD.findall(front))
    if is_memory and fields.keys() & {"type", "description"}:
        whole = " ".join(" ".join(entry.text for entry in document.entries).split())
        text = whole if 0 < len(whole) <= LONGEST_MEMORY else fields.get("description", "")
        return (Rule(text, kind=fields.get("type", "")),) if text else ()
    listed = _PATHS.search(front)
    paths = re.findall(r"(?:[^\s\"',\[\]{]|\{[^}]*\}){2,}", listed[1]) if listed else []
    where = [f"For {', '.join(f'`{each}`' for each in paths)}"] if paths else []
    found = list(_qualified(document))
    # A lead-in that stands straight under a heading is read as that heading's passage too.
    lead_ins = {each for _, above in found for each in above[-1:]}
    return tuple(
        Rule(words, (*where, *above))
        for words, above in found
        if words not in lead_ins
        and 2 < len(words) <= LONGEST_RULE
        and (above or len(words) > 8)
        and not _NO_RULE.match(words)
    )


def _qualified(document: Document) -> Iterator[tuple[str, list[str]]]:
    starting_in: dict[int, list[Entry]] = {}
    for entry in document.entries:
        starting_in.setdefault(entry.start, []).append(entry)
    trail: list[Block] = []
    lead_in = ""
    for at, block in enumerate(document.blocks):
        if block.kind == "heading":
            trail, lead_in = [*(each for each in trail if each.level < block.level), block], ""
        above = [_plain(each.text) for each in trail if _says_something(each)]
        is_lead_in = _leads_in(block, document.blocks[at + 1 : at + 2])
        follows_a_list = at > 0 and document.blocks[at - 1].kind == "item"
        if block.kind == "paragraph" and (is_lead_in or follows_a_list):
            lead_in = _plain(block.text) if is_lead_in else ""
        for entry in (each for line in range(block.start, block.end) for each in starting_in.get(line, ())):
            words = _words_of(entry)
            if not (is_lead_in or words.endswith(":")):
                yield words, above + [lead_in] * bool(lead_in)


def _words_of(entry: Entry) -> str:
    words = entry.text.removeprefix(f"{entry.section}: ") if entry.form == "headed" else entry.text
    # A passage under a heading takes in the lead-in of the list after it.
    return words.rpartition("\n")[0].strip() if _LEADS_IN.search(words) and entry.form != "item" else words


def _leads_in(block: Block, following: Sequence[Block]) -> bool:
    paragraph = block.text
    # "@docs/style.md" imports a file.
    if block.kind != "paragraph" or paragraph.startswith("@"):
        return False
    before_a_list = any(each.kind == "item" for each in following)
    is_a_label = len(paragraph.split()) <= (12 if before_a_list else 4) and not paragraph.endswith(".")
    # Any two of the three signs.
    return sum((bool(_LEADS_IN.search(paragraph)), before_a_list, is_a_label)) >= 2


def _says_something(heading: Block) -> bool:
    """A file's title is only its name, unless it is "Forbidden" or "Anti-patterns"."""
    return heading.level > 1 or read_fact(heading.text).denied or bool(_WARNS.search(heading.text))


def _plain(text: str) -> str:
    plain = " ".join(text.replace("**", "").split()).strip("*_:. ")
    return _MARKS.get(plain, plain)
