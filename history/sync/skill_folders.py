"""Pulls and exports skills, a folder at a time. A skill steers agents, so a pulled one waits for review.

Since the person may decline it, the two sides can differ for good. So each side has a base of its own,
and a skill travels only when it has changed on the side that it comes from.
"""

import os
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from django.db.models import QuerySet

from core.errors import NaseemError
from core.files import STAGED_PREFIX, read_bytes
from core.git import TreeFile
from core.home import home
from core.text.redaction import has_placeholder, redact, redact_counting
from history.sync.exchange import DOCUMENT, Exchange
from history.sync.mirror import Blob
from memory import proposals
from memory.models import By, Proposal
from memory.store import changes, journal, places
from memory.store.operations import Write

KIND = proposals.Kind("sync-skill", "Skill from sync")
MAX_SKILL_BYTES = 50 * 2**20
_NOT_SHARED = (".git", ".venv", "node_modules", "__pycache__", ".ds_store", ".env", ".", "..")
_SKILL_FILE = re.compile(r"skills/\w[\w .-]{0,63}(?:/[^/\\\x00-\x1f\x7f]{1,200}){1,20}")
# Looking for secrets takes far longer than hashing, and a library seldom changes.
_without_secrets: set[str] = set()


class LocalFile(NamedTuple):
    content: bytes
    masked: Blob
    secrets: Counter[str]


def pull(exchange: Exchange) -> None:
    remote, skills = exchange.remote, _their_skills(exchange)
    known = {name for name in remote.bases if name.startswith("skills/") and not DOCUMENT.fullmatch(name)}
    for folder in sorted({*skills, *known}):
        theirs = skills.get(folder, {})
        their_base, our_base = _bases(exchange, folder)
        if (their_version := _version(theirs)) == their_base:
            continue
        try:
            here = _read_skill(folder)
            our_version = _version(_masked(here))
            if our_version == their_base:  # Approved since the last sync.
                our_base = their_base
            for offer in (
                _offers().filter(details__synced_folder=folder).exclude(details__version=their_version)
            ):
                proposals.withdraw(offer)
            if not theirs and our_version == their_base:
                _remove(exchange, folder, here)
                our_version = ""
            if our_version == their_version or not theirs:
                our_base = their_version
            else:
                _offer(exchange, folder, here, theirs, edited_here=bool(here) and our_version != our_base)
        except NaseemError as error:
            exchange.warn(f"{folder} was not synced: {error}")
        else:
            remote.set_base(folder, f"{their_version} {our_base}".rstrip())


def export(exchange: Exchange) -> None:
    remote, skills = exchange.remote, _their_skills(exchange)
    in_review = {offer.details["synced_folder"] for offer in _offers()}
    folders = {f"skills/{path.parent.name}" for path in (home() / "skills").glob("*/SKILL.md")}
    for folder in sorted({*skills, *folders} - in_review):
        theirs = skills.get(folder, {})
        their_base, our_base = _bases(exchange, folder)
        try:
            here = _read_skill(folder)
        except NaseemError as error:
            exchange.warn(f"{folder} was not synced: {error}")
            continue
        version = _version(_masked(here))
        if version == our_base or _version(theirs) != their_base:
            continue
        if version == their_base:
            remote.set_base(folder, f"{version} {version}".rstrip())
            continue
        exchange.outgoing |= dict.fromkeys(theirs) | _masked(here)
        exchange.outgoing_bases[folder] = f"{version} {version}".rstrip()
        exchange.report.exported_files.append(folder)
        for file in here.values():
            exchange.report.redacted.update(file.secrets)


def _bases(exchange: Exchange, folder: str) -> tuple[str, str]:
    """The remote's version and ours when they were last compared."""
    if folder in exchange.remote.bases:
        theirs, _, ours = exchange.remote.bases[folder].partition(" ")
        return theirs, ours
    sources = {key: path for key, path in places.shipped.items() if key.startswith(f"{folder}/")}
    return "", _version({key: Blob(_read_file(path).masked.content) for key, path in sources.items()})


def _is_shared(path: str) -> bool:
    return not any(part.lower() in _NOT_SHARED or part.startswith(STAGED_PREFIX) for part in path.split("/"))


def _their_skills(exchange: Exchange) -> dict[str, dict[str, TreeFile]]:
    skills: defaultdict[str, dict[str, TreeFile]] = defaultdict(dict)
    for path, file in exchange.theirs(_SKILL_FILE).items():
        if _is_shared(path) and exchange.can_read(file):
            skills["/".join(path.split("/")[:2])][path] = file
    return {folder: files for folder, files in skills.items() if f"{folder}/SKILL.md" in files}


def _read_skill(folder: str) -> dict[str, LocalFile]:
    files: dict[str, LocalFile] = {}
    if not os.path.isfile(home() / folder / "SKILL.md"):
        return files
    size = 0
    for parent, subfolders, names in os.walk(home() / folder):
        subfolders[:] = filter(_is_shared, subfolders)
        for path in (Path(parent, name) for name in filter(_is_shared, names)):
            key = path.relative_to(home()).as_posix()
            if not path.is_file() or (path.is_symlink() and key != f"{folder}/SKILL.md"):
                continue
            if not _SKILL_FILE.fullmatch(key) or not key.isprintable() or redact(key) != key:
                raise NaseemError(f"the name {redact(key)!r} cannot be shared.")
            files[key] = _read_file(path)
            if (size := size + len(files[key].content)) > MAX_SKILL_BYTES:
                raise NaseemError(f"it is over the limit of {MAX_SKILL_BYTES // 2**20} MB.")
    return files


def _read_file(path: Path) -> LocalFile:
    content = read_bytes(path) or b""
    as_it_is = Blob(content, bool(path.stat().st_mode & 0o100))
    if (sha := as_it_is.sha) in _without_secrets:
        return LocalFile(content, as_it_is, Counter())
    # Without its NULs, UTF-16 reads as the text that it is.
    decoded = content.replace(b"\0", b"").decode(errors="surrogateescape")
    text, secrets = redact_counting(decoded, strict=b"\0" not in content)
    if b"\0" in content:
        # A picture or an archive is random all through.
        del secrets["random"]
    if secrets and b"\0" in content:
        raise NaseemError(f"{path.name} holds a secret and is not UTF-8 text, so it cannot be masked.")
    if not secrets:
        _without_secrets.add(sha)
    masked = text.encode(errors="surrogateescape") if secrets else content
    return LocalFile(content, as_it_is._replace(content=masked), secrets)


def _masked(files: dict[str, LocalFile]) -> dict[str, Blob]:
    return {path: file.masked for path, file in files.items()}


def _version(files: dict[str, Blob] | dict[str, TreeFile]) -> str:
    listing = sorted(f"{path} {file.mode} {file.sha}" for path, file in files.items())
    return journal.digest("\n".join(listing).encode())[:32] if listing else ""


def _remove(exchange: Exchange, folder: str, here: dict[str, LocalFile]) -> None:
    removals = [Write(path, None, expect=journal.digest(file.content)) for path, file in here.items()]
    if changes.apply(removals, by=By.SYNC, summary=f"Removed {folder}"):
        exchange.report.pulled_files.append(folder)


def _offer(
    exchange: Exchange,
    folder: str,
    here: dict[str, LocalFile],
    theirs: dict[str, TreeFile],
    edited_here: bool,
) -> None:
    if sum(file.size for file in theirs.values()) > MAX_SKILL_BYTES:
        raise NaseemError(f"it is over the limit of {MAX_SKILL_BYTES // 2**20} MB.")
    contents = exchange.mirror.read(file.sha for file in theirs.values())
    reason = f"It came from {exchange.remote.name}. Read it first: your agents will follow it."
    if edited_here:
        reason += " It was also edited on this machine; skip to keep that version and share it."
    writes = []
    for path in sorted({*here, *theirs}):
        ours, file = here.get(path), theirs.get(path)
        content = contents[file.sha] if file else None
        if ours and ours.secrets and content and (content := _with_our_secrets(content, ours)) is None:
            reason += f" {path} stays as it is, since the new version masks a secret that it holds."
            continue
        expected = journal.digest(ours.content if ours else None)
        executable = file is not None and file.mode == "100755"
        writes.append(Write(path, content, expect=expected, verbatim=True, executable=executable))
    summary = f"{'Update' if here else 'Add'} the skill {folder.removeprefix('skills/')}"
    details = {"synced_folder": folder, "version": _version(theirs), "change_summary": summary}
    identity = f"{folder} {details['version']}"
    if proposals.propose(KIND.name, summary, writes, reason=reason, details=details, identity=identity):
        exchange.report.skills_to_review += 1


def _with_our_secrets(content: bytes, ours: LocalFile) -> bytes | None:
    """Their file with our original of each masked line. None when a placeholder would take one's place."""
    masked, original = ours.masked.content.splitlines(keepends=True), ours.content.splitlines(keepends=True)
    if content == ours.masked.content:
        return ours.content
    if len(masked) != len(original):
        return None
    originals: defaultdict[bytes, list[bytes]] = defaultdict(list)
    for masked_line, line in zip(masked, original, strict=True):
        if masked_line != line:
            originals[masked_line].append(line)
    lines = [originals[line].pop(0) if originals.get(line) else line for line in content.splitlines(True)]
    restored = b"".join(lines)
    return (
        None if any(originals.values()) and has_placeholder(restored.decode(errors="replace")) else restored
    )


def _offers() -> QuerySet[Proposal]:
    return proposals.pending().filter(details__has_key="synced_folder")
