"""The skills in the data folder, and which of them are on. The files are the record."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from core.errors import NaseemError, Unavailable
from core.files import STAGED_PREFIX, read_bytes
from core.home import home
from core.state import held
from core.text.excerpts import excerpt
from core.text.spelling import forgiving
from core.text.words import terms
from memory import facts
from memory.models import Project
from memory.store import reading
from skills.manifest import FILE_NAME, Manifest, as_text, parse, split_phrases

SWITCHES = "skills/on.md"
# The skill that teaches an agent to use Naseem has this name in every agent's folder.
RESERVED_NAME = "naseem"
# Left in folders by tools, and no part of any skill.
LITTER = frozenset({".git", ".DS_Store", "__pycache__", "node_modules", ".venv"})
# A longer list would crowd an agent's context, so it has only the names.
MOST_DESCRIBED = 60

_NOT_FOR = re.compile(
    r"\b(?:not|(?:do not|don't|never) use(?: it| this skill)?) for:? ([^.]+)", re.IGNORECASE
)


@dataclass(frozen=True)
class Skill:
    # The name of its folder, whatever the front matter says.
    name: str
    manifest: Manifest
    # Why it cannot be used, if so.
    problem: str = ""

    @cached_property
    def description(self) -> str:
        return self.manifest.description

    @cached_property
    def triggers(self) -> list[str]:
        return self.manifest.phrases("triggers", "trigger", "keywords", "trigger-keywords")

    @cached_property
    def not_for(self) -> list[str]:
        declared = self.manifest.phrases("not-for", "exclusions", "excludes")
        return declared or split_phrases(",".join(_NOT_FOR.findall(self.description)))

    @cached_property
    def projects(self) -> list[str]:
        """By name or path, one a line, those that it is kept to. With none it applies everywhere."""
        given = self.manifest.metadata.get("projects")
        return [
            name.strip()
            for name in (given if isinstance(given, list) else as_text(given).splitlines())
            if isinstance(name, str)
        ]

    def serves(self, project: Project | None) -> bool:
        return not self.projects or any(facts.owned_by(name, project) for name in self.projects)

    @cached_property
    def is_learned(self) -> bool:
        """Its triggers came from a few requests, and not from an author who weighed them."""
        return "learned" in self.manifest.metadata or self.description.startswith("The user's way to ")

    @cached_property
    def heading(self) -> str:
        return " ".join([self.name, self.description, *self.triggers])

    @cached_property
    def words(self) -> str:
        """What a search looks through, after the name."""
        return " ".join(["", *terms(self.heading)])

    @cached_property
    def full_text(self) -> str:
        return f"{self.heading}\n{self.manifest.body}"

    @property
    def folder(self) -> Path:
        return root() / self.name


_loaded: dict[str, tuple[tuple[int, ...], Skill]] = held({})


def root() -> Path:
    return home() / "skills"


def key_of(name: str, path: str = FILE_NAME) -> str:
    return f"skills/{name}/{path}"


def all_skills() -> list[Skill]:
    try:
        return _present(sorted(os.listdir(root())))
    except OSError:
        return []


def switched_on() -> list[str]:
    """The names in the switch file. One may have no skill, as when its folder has yet to be synced."""
    return list(dict.fromkeys(entry.text for entry in reading.read(SWITCHES).entries))


def enabled_skills() -> list[Skill]:
    return [skill for skill in _present(switched_on()) if not skill.problem]


def offered_skills() -> list[Skill]:
    """Those that are on, but for any that only the person may invoke."""
    return [each for each in enabled_skills() if not each.manifest.fields.get("disable-model-invocation")]


def offered_in(project: Project | None) -> list[Skill]:
    return [skill for skill in offered_skills() if skill.serves(project)]


def find(name: str) -> Skill | None:
    return next(iter(_present([name])), None)


def named(name: str) -> Skill:
    if skill := find(name):
        return skill
    raise NaseemError(f"There is no skill “{excerpt(name, 70)}”. `naseem skills` lists them.")


def search(query: str, skills: Iterable[Skill], in_text: bool = True) -> list[Skill]:
    """Skills that have every word: by name first, then by description and triggers, then by their text."""
    skills, wanted, typed = list(skills), terms(query), query.casefold().split()
    roughly = forgiving(query, [skill.heading for skill in skills])

    def rank(skill: Skill) -> int:
        if all(word in skill.name.casefold() for word in typed):
            return 4
        if wanted and all(f" {term}" in skill.words for term in wanted):
            return 3
        if roughly(skill.heading):
            return 2
        return in_text and anywhere(skill.full_text)

    anywhere = forgiving(query, [skill.full_text for skill in skills] if in_text else ())
    ranked = [(score, skill) for skill in skills if (score := rank(skill))]
    return [skill for _, skill in sorted(ranked, key=lambda pair: -pair[0])]


def paths_in(name: str) -> list[str]:
    """Every file of a skill, SKILL.md first. Links are left out: what they point at is not the skill's."""
    folder, paths = root() / name, []
    for parent, folders, files in os.walk(folder):
        folders[:] = set(folders) - LITTER
        for file in set(files) - LITTER:
            if not file.startswith(STAGED_PREFIX) and not (path := Path(parent, file)).is_symlink():
                paths += [path.relative_to(folder).as_posix()] * path.is_file()
    return sorted(paths, key=lambda path: (path != FILE_NAME, path))


def contents_of(name: str) -> dict[str, bytes]:
    return {path: read_bytes(root() / name / path) or b"" for path in paths_in(name)}


def read_for_agent(reference: str, project: Project | None) -> str:
    """`NAME` or `NAME/PATH` of a skill that is on. With no name, the list of those that are."""
    name, _, path = reference.strip().partition("/")
    if not name:
        if len(skills := offered_in(project)) > MOST_DESCRIBED:
            return "Read one as skill:NAME. " + ", ".join(skill.name for skill in skills)
        lines = (f"- skill:{skill.name}: {excerpt(skill.description, 160)}" for skill in skills)
        return "\n".join(lines) or "No skill is on."
    skill = named(name)
    if skill.problem or name not in switched_on():
        raise NaseemError(skill.problem or f"The skill {name} is switched off. Do not follow it.")
    if not skill.serves(project):
        raise NaseemError(f"The skill {name} belongs to another project. Do not follow it here.")
    others = [each for each in paths_in(name) if each != FILE_NAME]
    if path and path != FILE_NAME:
        if path not in others:
            raise NaseemError(f"The skill {name} has no file {path}.")
        return text_of(read_bytes(skill.folder / path) or b"") or f"{skill.folder / path} holds no text."
    parts = [f"Skill {name}: {skill.description}", skill.manifest.body.strip()]
    if skill.not_for:
        parts.insert(1, f"Not for: {', '.join(skill.not_for)}.")
    if others:
        parts.append(f"Its other files, in {skill.folder} or as skill:{name}/PATH: {', '.join(others[:50])}")
    return "\n\n".join(parts)


def text_of(content: bytes) -> str | None:
    """None for anything but UTF-8 text."""
    with suppress(UnicodeDecodeError):
        return None if b"\0" in content else content.decode()
    return None


def _present(names: Iterable[str]) -> list[Skill]:
    """The skills of these names that exist. It costs one `stat` each: only a changed file is parsed again."""
    base, skills = str(root()), []
    for name in names:
        if not name or name[0] == "." or "/" in name or not name.isprintable():
            continue
        try:
            status = os.stat(path := f"{base}/{name}/{FILE_NAME}")
        except OSError:
            _loaded.pop(name, None)
            continue
        stamp = (status.st_ino, status.st_ctime_ns, status.st_size)
        if (known := _loaded.get(name)) is None or known[0] != stamp:
            known = _loaded[name] = (stamp, _load(name, Path(path)))
        skills.append(known[1])
    return skills


def _load(name: str, path: Path) -> Skill:
    try:
        text = text_of(read_bytes(path) or b"")
    except Unavailable as error:
        return Skill(name, Manifest({}, ""), str(error))
    if text is None:
        return Skill(name, Manifest({}, ""), f"{path} is not UTF-8 text. Save it as UTF-8.")
    taken = f"The name {name} is Naseem's own. Rename {path.parent}." if name == RESERVED_NAME else ""
    return Skill(name, parse(text), taken)
