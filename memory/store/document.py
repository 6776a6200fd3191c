"""A Markdown file read into entries. A splice changes one entry and leaves every other byte."""

import copy
import io
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from core.errors import NaseemError, Unavailable
from core.text.conflict_markers import sides_of
from memory.store.blocks import MARKER, TYPED_BULLET, Block, parse_blocks, reparse_blocks
from memory.store.entries import DEFAULT_SECTION as DEFAULT_SECTION
from memory.store.entries import Entry, find_entries, project_named_by


class Document:
    """Immutable: the methods that edit return a new document. `content` is None when there is no file."""

    def __init__(
        self, key: str, content: bytes | None, *, like: "Document | None" = None, problem: str = ""
    ) -> None:
        self.key = key
        self.content = content
        self.problem = problem
        self.text = _decode(key, content or b"")
        self.lines: list[str] = io.StringIO(self.text, newline="").readlines()
        # The file as each side of a merge conflict has it. Only what they agree on counts as an entry.
        self.sides: list[Document] = []
        self.disputed: list[Entry] = []
        if "<<<<<<<" in self.text and (sides := sides_of(self.lines)):
            self._read_conflict(sides)
            return
        self.blocks: list[Block] = (
            reparse_blocks(like.lines, like.blocks, self.lines) if like else parse_blocks(self.lines)
        )
        self.entries: list[Entry] = find_entries(key, self.lines, self.blocks)

    def _read_conflict(self, texts: tuple[str, str]) -> None:
        ours, theirs = self.sides = [Document(self.key, self._bom + text.encode()) for text in texts]
        here, there = ({(entry.section, entry.text) for entry in side.entries} for side in self.sides)
        agreed = here & there
        self.lines, self.blocks = ours.lines, ours.blocks
        self.entries = [entry for entry in ours.entries if (entry.section, entry.text) in agreed]
        self.disputed = [e for e in (*ours.entries, *theirs.entries) if (e.section, e.text) not in agreed]
        name = f"naseem/{_name(self.key)}" if self.key.startswith("@") else self.key
        self.problem = f"{name} has a merge conflict. The entries in dispute wait in the Inbox."

    def showing(self, entries: list[Entry]) -> "Document":
        """For reading only: the same file, as if it had no other entries."""
        view = copy.copy(self)
        vars(view).pop("by_id", None)
        view.entries = entries
        return view

    @cached_property
    def by_id(self) -> dict[str, Entry]:
        return {entry.id: entry for entry in self.entries}

    @cached_property
    def newline(self) -> str:
        match = re.search(r"\r\n|\r|\n", self.text)
        return match[0] if match else "\n"

    def find(self, text: str, section: str | None = None, row: str = "") -> Entry | None:
        """The entry with these words; in this section, when one is given. Of several, `row` or the last."""
        found = [e for e in self.entries if e.text == text and section in (None, e.section)]
        return next((entry for entry in found if entry.row == row), found[-1] if found else None)

    def labelled(self, label: str) -> Entry | None:
        return next((e for e in self.entries if e.labelled and e.labelled[0] == label), None)

    def lines_of(self, entry: Entry) -> str:
        return "".join(self.lines[entry.start : entry.end])

    def add(self, text: str, section: str = "") -> "Document":
        names = {section.casefold()} if section else {"", DEFAULT_SECTION.casefold()}
        peers = [e for e in self.entries if e.section.casefold() in names and (section or not e.owner)]
        if peers:
            last = peers[-1]
            gap = [] if last.form == "item" else [""]
            return self._splice(last.end, last.end, gap + self._item(text, last, step=1), text)
        item = self._item(text)
        headings = [block for block in self.blocks if block.kind == "heading"]
        if own := next((block for block in headings if block.text.casefold() in names), None):
            added = self._splice(own.end, own.end, ["", *item], text)
            # An empty "Notes" may be a project's.
            if section or any(entry.text == text and not entry.owner for entry in added.entries):
                return added
        gap = [""] if self.lines and self.lines[-1].strip() else []
        new = [*gap, *self._heading_at_end(section, headings), *item]
        return self._splice(len(self.lines), len(self.lines), new, text)

    def _heading_at_end(self, section: str, headings: list[Block]) -> list[str]:
        """The lines that open the section at the end of the file. None where an entry can do without."""
        # Below `# Project: NAME`, a second-level heading would still be that project's.
        last_title = [block for block in headings if block.level == 1][-1:]
        in_project = not self.key.startswith("@") and any(map(project_named_by, last_title))
        if section or in_project or len(headings) > 1 or (headings and headings[0].level > 1):
            return [f"{'#' if in_project else '##'} {' '.join(section.split()) or DEFAULT_SECTION}", ""]
        return []

    def extended(self, entries: Sequence[tuple[str, str]]) -> "Document":
        """The document with many entries added, each a section and its words. It parses twice a section."""
        sections: dict[str, list[str]] = {}
        for section, text in entries:
            sections.setdefault(section, []).append(text)
        document = self
        for section, (first, *rest) in sections.items():
            known = {(entry.section, entry.text) for entry in document.entries}
            document = document.add(first, section)
            last = next(
                (e for e in document.entries if (e.section, e.text) not in known), document.entries[-1]
            )
            lines = [line for text in rest for line in document._item(text, last)]
            document = document._with_lines(last.end, last.end, lines)
        return document

    def reduced(self, entries: Sequence[Entry]) -> "Document":
        """Without these entries, in one pass."""
        if not entries:
            return self
        if headed := next((entry for entry in entries if entry.form == "headed"), None):
            # Its heading may have to stay, for the entries below it.
            rest, document = {(e.section, e.text) for e in entries if e is not headed}, self.remove(headed)
            return document.reduced([e for e in document.entries if (e.section, e.text) in rest])
        dropped = {number for entry in entries for number in range(entry.start, entry.end)}
        text = "".join(line for number, line in enumerate(self.lines) if number not in dropped)
        return Document(self.key, self._bom + text.encode(), like=self)

    def replace(self, entry: Entry, text: str) -> "Document":
        heading = f"{entry.section}: "
        if entry.form == "headed":
            if not text.startswith(heading):
                return self.remove(entry).add(text, f"Project: {entry.owner}" if entry.owner else "")
            body = next(block.start for block in self.blocks if block.start > entry.start)
            return self._splice(body, entry.end, text.removeprefix(heading).split("\n"), text, entry)
        attempts = [self._item(text, entry)]
        if entry.form != "item":
            bullet = TYPED_BULLET.match(self.lines[entry.start])
            attempts.insert(0, ((bullet[0] if bullet else "") + text).split("\n"))
        return self._splice_first(entry.start, entry.end, attempts, text, entry)

    def remove(self, entry: Entry) -> "Document":
        start, end = entry.start, entry.end
        if entry.form == "headed" and self._heads_more(entry):
            start = next(block.end for block in self.blocks if block.start == entry.start)
        elif start and not self.lines[start - 1].strip() and not "".join(self.lines[end : end + 1]).strip():
            start -= 1
        return self._splice(start, end, [], "", entry)

    def restore(self, text: str, typed: str, section: str, followed: str) -> "Document":
        """Puts a removed entry back as it was typed, under the entry whose words are `followed`."""
        lines = [line.rstrip("\r\n") for line in io.StringIO(typed, newline="")]
        peers = [entry for entry in self.entries if entry.section == section]
        above = self.find(followed, section if peers else None)
        if above and (peers or typed.startswith("#")):
            position = above.end
        elif peers and peers[0].form != "headed":
            position = peers[-1].end if followed and not self.find(followed) else peers[0].start
        else:
            return self.add(text, section)
        gap = [] if MARKER.match(typed) or not above else [""]
        return self._splice_first(position, position, [gap + lines, self._item(text)], text)

    def _heads_more(self, entry: Entry) -> bool:
        level = next(block.level for block in self.blocks if block.start == entry.start)
        below = next((block for block in self.blocks if block.start >= entry.end), None)
        return below is not None and (below.kind != "heading" or below.level > level)

    def _item(self, text: str, like: Entry | None = None, step: int = 0) -> list[str]:
        match = MARKER.match(self.lines[like.start]) if like and like.form == "item" else None
        marker = match[0] if match and match[0].endswith(" ") else "- "
        if step:
            marker = re.sub(r"\d+", lambda number: str(int(number[0]) + step), marker)
        first, *rest = text.split("\n")
        return [marker + first, *(" " * len(marker) + line if line else "" for line in rest)]

    def _splice(
        self, start: int, end: int, new: list[str], text: str, old: Entry | None = None
    ) -> "Document":
        return self._splice_first(start, end, [new], text, old)

    def _splice_first(
        self, start: int, end: int, attempts: list[list[str]], text: str, old: Entry | None = None
    ) -> "Document":
        """Take the first way of writing it that reads back as meant and leaves the other entries alone."""
        if self.sides:
            raise Unavailable(self.problem)
        expected = Counter(entry.text for entry in self.entries if entry is not old)
        expected.update([text] if text else [])
        for new in attempts:
            for padded in (new, [*new, ""], ["", *new, ""]):
                result = self._with_lines(start, end, padded)
                if dict(Counter(entry.text for entry in result.entries)) == dict(expected):
                    return result
        raise NaseemError(
            f"That cannot be written to {_name(self.key)} without changing how the rest reads. "
            "Look for an unclosed code fence or comment in the file."
        )

    def _with_lines(self, start: int, end: int, new: list[str]) -> "Document":
        above = "".join(self.lines[:start])
        if new and above and not above.endswith(("\n", "\r")):
            above += self.newline
        text = above + "".join(line + self.newline for line in new) + "".join(self.lines[end:])
        return Document(self.key, self._bom + text.encode(), like=self)

    def encode(self, typed: str) -> bytes:
        """Text from a form, with this file's line ends and byte order mark."""
        return self._bom + re.sub(r"\r\n|\r|\n", self.newline, typed).encode()

    @property
    def _bom(self) -> bytes:
        return BOM_UTF8 if (self.content or b"").startswith(BOM_UTF8) else b""


def _name(key: str) -> str:
    name = key.rpartition("/")[2]
    return name.replace(".md", ".local.md") if key.startswith("@") and ".local/" in key else name


def _decode(key: str, content: bytes) -> str:
    try:
        if b"\0" not in content:
            return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        pass
    raise Unavailable(f"{_name(key)} is not UTF-8 text. Save it as UTF-8; until then it is left untouched.")
