"""A persona is one Markdown file in personas/, with a heading for each of its seven parts."""

import re
import tomllib
from bisect import bisect_right
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from core.errors import NaseemError
from core.home import home
from core.text.excerpts import excerpt
from core.text.words import fold
from memory.models import By, Change
from memory.profiles import PERSONA_PARTS
from memory.store import changes, journal, reading
from memory.store.document import Document
from memory.store.entries import Entry
from memory.store.operations import Add, Write

SOUL, IDENTITY, VOICE, RULES, STRENGTHS, CUSTOM, SUMMARY = PARTS = PERSONA_PARTS
_PART_BY_HEADING = {part.casefold(): part for part in PARTS}
_NAME = re.compile(r"\w[\w\u0300-\u036f\u064b-\u065f\u0900-\u0dff .'-]{0,39}")


@dataclass(frozen=True)
class Persona:
    name: str

    @property
    def key(self) -> str:
        return f"personas/{self.name}.md"

    @cached_property
    def document(self) -> Document:
        return reading.read(self.key)

    @cached_property
    def parts(self) -> dict[str, list[Entry]]:
        """Each part's entries, subheadings included. What stands above the first part is Identity."""
        starts = [start for start, _, _ in self._headings]
        parts: dict[str, list[Entry]] = {part: [] for part in PARTS}
        for entry in self.document.entries:
            above = bisect_right(starts, entry.start)
            parts[self._headings[above - 1][1] if above else IDENTITY].append(entry)
        return parts

    @property
    def description(self) -> str:
        """One line, to choose a persona by."""
        first = (self.parts[IDENTITY] or self.parts[SOUL])[:1] + self.parts[STRENGTHS][:1]
        return excerpt(" ".join(map(words_of, first)), 240)

    def adding(self, part: str, text: str) -> Add:
        """Under the part's heading as the person has spelled it."""
        return Add(self.key, text, next((typed for _, each, typed in self._headings if each == part), part))

    @cached_property
    def _headings(self) -> list[tuple[int, str, str]]:
        headings = (block for block in self.document.blocks if block.kind == "heading")
        return [(block.start, part, block.text) for block in headings if (part := part_headed(block.text))]


def part_headed(heading: str) -> str | None:
    return _PART_BY_HEADING.get(" ".join(heading.replace("&", " and ").strip("*_: ").casefold().split()))


def words_of(entry: Entry) -> str:
    """A paragraph straight under a part's heading reads without that heading."""
    return entry.text.removeprefix(f"{entry.section}: ") if part_headed(entry.section) else entry.text


def all_personas() -> list[Persona]:
    files = (path for path in (home() / "personas").glob("[!.]*.md") if path.is_file())
    return [Persona(name) for name in sorted((path.stem for path in files), key=fold)]


def find(name: str) -> Persona | None:
    personas = all_personas()
    alike = (each for each in personas if _plain(each.name) == _plain(name))
    return Persona(name) if Persona(name) in personas else next(alike, None)


def named(name: str) -> Persona:
    if persona := find(name):
        return persona
    known = ", ".join(each.name for each in all_personas())
    hint = f"There are: {known}." if known else "`naseem personas add NAME` makes one."
    raise NaseemError(f"There is no persona “{excerpt(name, 40)}”. {hint}")


def _plain(name: str) -> str:
    return fold(name).strip().replace(" ", "-")


@cache
def templates() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("templates.toml").read_text(encoding="utf-8"))


def create(name: str, template: str = "") -> Persona:
    persona = Persona(" ".join(name.split()))
    if not _NAME.fullmatch(persona.name):
        raise NaseemError("A persona's name is up to 40 letters, digits, spaces and hyphens.")
    if template and template not in templates():
        raise NaseemError(f"The template must be one of {', '.join(templates())}.")
    if twin := find(persona.name):
        raise NaseemError(f"There is already a persona called {twin.name}.")
    blocks = [f"# {persona.name}"]
    for part in PARTS:
        lines = templates()[template].get(part, []) if template else []
        blocks += [f"## {part}", "\n".join(f"- {line}" for line in lines)]
    content = ("\n\n".join(filter(None, blocks)) + "\n").encode()
    summary = f"Made the persona {persona.name}"
    changes.apply([Write(persona.key, content, expect="")], by=By.YOU, summary=summary)
    return persona


def add_line(persona: Persona, part: str, text: str) -> Change | None:
    if part not in PARTS:
        raise NaseemError(f"The part must be one of {', '.join(PARTS)}.")
    return changes.apply([persona.adding(part, text)], by=By.YOU)


def delete(persona: Persona) -> Change | None:
    removal = Write(persona.key, None, expect=journal.digest(persona.document.content))
    return changes.apply([removal], by=By.YOU, summary=f"Deleted the persona {persona.name}")
