"""Pulls and exports History's commits, one JSON file each. They never change, so they never conflict."""

import re
from functools import cache

import msgspec

from core import events
from core.errors import NaseemError
from core.text.redaction import redact_strictly
from history import commits, forgetting
from history.scope import project_of
from history.sync.exchange import Exchange
from history.sync.mirror import Blob
from history.sync.models import Unplaced
from history.sync.project_names import shared_names
from memory import choices
from memory.models import Project

_COMMIT = re.compile(r"commits/[0-9a-f]{64}\.json")
_PURGED = re.compile(r"purged/[0-9a-f]{64}")
_READ_AT_ONCE = 200


class CommitFile(msgspec.Struct):
    project: str
    commit: commits.Commit


def pull(exchange: Exchange) -> None:
    purged_here = _purged_here()
    purged_there = {_hash_in(path) for path in exchange.theirs(_PURGED)}
    here = {logged.hash for logged in commits.list_commits()}
    if purged_there & here:
        forgetting.purge_commits(*(purged_there & here))
        exchange.report.purged_commits += len(purged_there & here)

    unwanted = here | purged_here | purged_there
    new = [file for path, file in exchange.theirs(_COMMIT).items() if _hash_in(path) not in unwanted]
    new = list(filter(exchange.can_read, new))
    folders = _project_folders() if new else {}
    for start in range(0, len(new), _READ_AT_ONCE):
        batch = new[start : start + _READ_AT_ONCE]
        contents = exchange.mirror.read(file.sha for file in batch)
        for file in batch:
            try:
                pulled = msgspec.json.decode(contents[file.sha], type=CommitFile)
                if pulled.project and pulled.project not in folders:
                    Unplaced(pulled.commit.hash, pulled.project).save()
                exchange.report.pulled_commits += commits.import_commit(
                    pulled.commit, folders.get(pulled.project, "")
                )
            except (msgspec.DecodeError, UnicodeDecodeError, NaseemError):
                exchange.warn(
                    f"Commit {_hash_in(file.path)[:8]} on the remote is damaged, so it was left out."
                )
    place_commits()
    if new:
        events.publish("history")


def export(exchange: Exchange) -> None:
    for hash in _purged_here():
        if _path_of(hash) in exchange.head.files:
            exchange.outgoing[_path_of(hash)] = None
            exchange.outgoing[f"purged/{hash}"] = Blob(b"")
            exchange.report.sent_purges += 1

    @cache
    def project_name(cwd: str) -> str:
        project = project_of(cwd)
        return next(iter(shared_names(project)), "") if project else ""

    unplaced = dict(Unplaced.objects.values_list("hash", "project"))
    for logged in commits.list_commits():
        project = project_of(logged.cwd)
        if _path_of(logged.hash) in exchange.head.files or (project and not project.keep_history):
            continue
        made = commits.read_commit(logged.hash)
        # A commit is masked as it is made, but perhaps by a release that knew fewer kinds of secret.
        commit = commits.rewritten(made, lambda text, _role: redact_strictly(text))
        if commit.hash != made.hash:
            forgetting.replace_commit(made.hash, commit, logged.cwd)
            exchange.warn(f"Commit {made.hash[:8]} held a secret. With that masked, it is {commit.hash[:8]}.")
        file = CommitFile(unplaced.get(made.hash) or project_name(logged.cwd), commit)
        exchange.outgoing[_path_of(commit.hash)] = Blob(
            msgspec.json.format(msgspec.json.encode(file)) + b"\n"
        )
        exchange.report.exported_commits += 1
        exchange.report.redacted.update(commit.redacted)


def place_commits(hurry: bool = False) -> None:
    """Tie pulled commits to the projects that have since turned up."""
    if Unplaced.objects.exists():
        folders = _project_folders()
        for unplaced in Unplaced.objects.filter(project__in=folders):
            commits.move_commit(unplaced.hash, folders[unplaced.project])
            unplaced.delete()


def _purged_here() -> set[str]:
    """The hashes of purged commits. privacy.json has them too, in case History's database was lost."""
    return commits.purged_commits() | choices.saved().commits


def _project_folders() -> dict[str, str]:
    """By shared name. A project's `origin` outranks another project's `upstream`."""
    ranked = [
        (rank, name, project.path)
        for project in Project.objects.all()
        for rank, name in enumerate(shared_names(project))
    ]
    return {name: path for _, name, path in sorted(ranked, reverse=True)}


def _path_of(hash: str) -> str:
    return f"commits/{hash}.json"


def _hash_in(path: str) -> str:
    return path.partition("/")[2].removesuffix(".json")
