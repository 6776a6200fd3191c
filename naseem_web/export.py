"""Everything that Naseem holds, as Markdown and JSON Lines, with secrets masked."""

import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec
from django.db.models import Model

from assistant.models import Receipt
from core.errors import NaseemError
from core.home import home
from core.terminal import masked
from core.text.redaction import redact_strictly
from history.commits import copy_of, list_commits, read_commit
from history.conversations import fetch_messages, outline, recent_conversations
from memory import proposals
from memory.models import Change, EntryEdit, Note, Pin, Project, Proposal
from memory.projects import PLAN_FILES, all_projects
from memory.store import places
from memory.store.operations import Write

_TABLES: dict[str, type[Model]] = {
    "projects": Project,
    "changes": Change,
    "entry-edits": EntryEdit,
    "notes": Note,
    "pins": Pin,
    "receipts": Receipt,
}


def export_to(folder: Path) -> dict[str, int]:
    """Returns how much of each kind was written. Tokens and the model's key are never part of it."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise NaseemError(f"{folder} is not empty. Name a new folder.")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # It may lie inside a repository, and holds what is private.
        (folder / ".gitignore").write_text("*\n")
        rows: dict[str, Iterable[Any]] = {
            **{
                name: map(_columns, table._default_manager.order_by("pk").iterator())
                for name, table in _TABLES.items()
            },
            "proposals": map(_proposal, Proposal.objects.order_by("pk").iterator()),
            "conversations": _conversations(),
            "commits": (read_commit(logged.hash) for logged in list_commits()),
        }
        counts = {"files": sum(_copy(source, folder / name) for name, source in list(_files()))}
        return counts | {name: _write_lines(folder / f"{name}.jsonl", each) for name, each in rows.items()}
    except OSError as error:
        raise NaseemError(f"The export stopped at {error.filename or folder}: {error.strerror}.") from error


def _files() -> Iterator[tuple[str, Path]]:
    for pattern in ("*.md", "config.toml", "personas/*.md", "skills/**/*"):
        yield from ((f"files/{path.relative_to(home())}", path) for path in home().glob(pattern))
    for project in all_projects():
        keys = (places.key_in(project, name) for name in (places.MEMORY, places.LESSONS, *PLAN_FILES))
        for key in (layer for each in keys for layer in places.layers_of(each)):
            try:
                yield (
                    f"projects/{project.pk}-{project.name}/{places.name_on_disk(key)}",
                    places.path_of(key),
                )
            except NaseemError:
                continue


def _copy(source: Path, target: Path) -> bool:
    if not source.is_file():
        return False
    target.parent.mkdir(parents=True, exist_ok=True)
    text = source.read_bytes().decode(errors="surrogateescape")
    target.write_bytes(redact_strictly(text).encode(errors="surrogateescape"))
    shutil.copymode(source, target)
    return True


def _write_lines(path: Path, rows: Iterable[Any]) -> int:
    with path.open("wb") as file:
        return sum(
            bool(file.write(msgspec.json.encode(masked(msgspec.to_builtins(row), redact_strictly)) + b"\n"))
            for row in rows
        )


def _proposal(proposal: Proposal) -> dict[str, Any]:
    operations = [
        {"type": "Write", "key": each.key, "content": (each.content or b"").decode(errors="replace")}
        if isinstance(each, Write)
        else each
        for each in proposals.operations_of(proposal)
    ]
    return _columns(proposal) | {"operations": operations}


def _columns(row: Model) -> dict[str, Any]:
    return {str(field.column): getattr(row, field.attname) for field in row._meta.fields}


def _conversations() -> Iterator[dict[str, Any]]:
    for conversation in recent_conversations():
        messages = [copy_of(message, str) for message in fetch_messages(outline(conversation))]
        about = {"id": conversation.session, "agent": conversation.agent, "folder": conversation.cwd}
        yield about | {"title": conversation.title, "messages": messages}
