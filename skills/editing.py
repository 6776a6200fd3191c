"""Switching, editing and deleting skills. Each is one change, and so has Undo."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from core.errors import NaseemError
from core.files import read_bytes
from core.text.redaction import redact
from memory.models import By, Change
from memory.store import changes, journal, reading
from memory.store.operations import Add, Operation, Write, removing
from skills import library
from skills.library import SWITCHES
from skills.manifest import FILE_NAME, MAX_DESCRIPTION, parse, render


def switch(names: Sequence[str], on: bool, by: str = By.YOU) -> Change | None:
    """None when they already were so. Only the person may switch on: the caller checks that."""
    with journal.lock:
        skills = [library.named(name) for name in dict.fromkeys(names)]
        if on and (problem := next((skill.problem for skill in skills if skill.problem), "")):
            raise NaseemError(problem)
        now_on = set(library.switched_on())
        moved = [skill.name for skill in skills if (skill.name in now_on) != on]
        operations: list[Operation] = [Add(SWITCHES, name) for name in moved] if on else switching_off(moved)
        what = f"{len(moved)} skills" if len(moved) > 3 else f"the skill{'s' * (len(moved) > 1)} "
        what += "" if len(moved) > 3 else ", ".join(moved)
        return changes.apply(operations, by=by, summary=f"Switched {'on' if on else 'off'} {what}")


def switching_off(names: Sequence[str]) -> list[Operation]:
    return [removing(entry) for entry in reading.read(SWITCHES).entries if entry.text in names]


def widen(name: str) -> Change | None:
    """Lets a skill that belongs to a project apply everywhere. None when it already does."""
    with journal.lock:
        skill = library.named(name)
        if not skill.projects:
            return None
        metadata = {key: value for key, value in skill.manifest.metadata.items() if key != "projects"}
        text = render(replace(skill.manifest, fields=skill.manifest.fields | {"metadata": metadata}))
        write = Write(library.key_of(name), text.encode(), verbatim=True)
        return changes.apply([write], by=By.YOU, summary=f"Let the skill {name} apply in every project")


def delete(name: str) -> Change | None:
    with journal.lock:
        skill = _not_linked(name)
        files = [Write(library.key_of(name, path), None) for path in library.paths_in(skill.name)]
        return changes.apply([*switching_off([name]), *files], by=By.YOU, summary=f"Deleted the skill {name}")


def content_of(name: str, path: str) -> bytes:
    if path not in library.paths_in(library.named(name).name):
        raise NaseemError(f"The skill {name} has no file {path}.")
    return read_bytes(library.root() / name / path) or b""


def save(name: str, path: str, typed: str, version: str) -> Change | None:
    """`version` is the digest of what was edited. Raises Stale when the file has moved on."""
    before = library.text_of(content_of(name, path)) or ""
    text = typed.replace("\r\n", "\n")
    if path == FILE_NAME:
        _check_manifest(name, text, before)
    text = _masked_where_new(before.replace("\r\n", "\n"), text)
    content = (text.replace("\n", "\r\n") if "\r\n" in before else text).encode()
    write = Write(library.key_of(name, path), content, expect=version, verbatim=True)
    return changes.apply([write], by=By.YOU, summary=f"Edited {path} of the skill {name}")


def _not_linked(name: str) -> library.Skill:
    skill = library.named(name)
    if skill.folder.is_symlink() or (skill.folder / FILE_NAME).is_symlink():
        raise NaseemError(f"{skill.folder} links to files elsewhere. Remove the link yourself; they stay.")
    return skill


def _check_manifest(name: str, text: str, before: str) -> None:
    """An edit may not break the file for agents. Flaws that it already had do not stand in the way."""

    def faults(manifest_text: str) -> list[str]:
        manifest = parse(manifest_text.removeprefix("\ufeff").replace("\r\n", "\n"))
        if manifest.flaws:
            return ["it must start with valid YAML between two `---` lines (quote text that has a colon)"]
        found = [f"`name` must stay {name}, the name of its folder"] * (manifest.fields.get("name") != name)
        if not manifest.fields.get("description") or len(manifest.description) > MAX_DESCRIPTION:
            found.append(f"it needs a `description` of up to {MAX_DESCRIPTION:,} characters")
        return found

    if new := [fault for fault in faults(text) if fault not in faults(before)]:
        raise NaseemError(f"{FILE_NAME} was not saved: {'; '.join(new)}.")


def _masked_where_new(before: str, after: str) -> str:
    """A skill's examples often look like secrets, and an edit elsewhere must leave them as they are."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    runs = ((tag, "".join(new[k:m])) for tag, _, _, k, m in SequenceMatcher(None, old, new).get_opcodes())
    return "".join(text if tag == "equal" else redact(text) for tag, text in runs)
