"""The person's privacy choices, kept in privacy.json too, so that they outlive either database.

It holds times, paths, ids and digests: never the words that were kept out.
"""

import time
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from core import events, locks
from core.errors import Unavailable
from core.files import write_atomically
from core.home import home
from core.state import held
from memory.models import OffRecordSession, Pause, Project, Purged, Withheld

NAME = "privacy.json"
# Off is the more private way for each.
_SWITCHES = ("shared", "keep_history", "recall", "learn_lessons")


class Choices(msgspec.Struct, frozen=True):
    # Start and end; no end while it is on.
    pauses: list[tuple[float, float | None]] = []
    off_record: frozenset[str] = frozenset()
    # The folders of projects that History leaves out.
    excluded: frozenset[str] = frozenset()
    # By folder, when each exclusion began and ended, since a transcript may be read only afterwards.
    exclusions: dict[str, list[tuple[float, float | None]]] = {}
    # By the digest of an entry, when it was purged.
    purged: dict[str, float] = {}
    # Each project's row, for its switches and what it is known by. Ids of entries take in its number.
    projects: list[dict[str, Any]] = []
    # The ids of entries that are kept private in a shared project.
    withheld: frozenset[str] = frozenset()
    # What History has forgotten, and must not take from a transcript or a remote again.
    sessions: frozenset[str] = frozenset()
    commits: frozenset[str] = frozenset()
    messages: frozenset[str] = frozenset()
    # The digests of purged entries that sync may have carried to other machines.
    shared: frozenset[str] = frozenset()


_lock = locks.Lock("choices")
_known: dict[Path, Choices] = held({})


def saved() -> Choices:
    path = home() / NAME
    with _lock:
        if path not in _known:
            try:
                _known[path] = msgspec.json.decode(path.read_bytes(), type=Choices)
            except FileNotFoundError:
                _known[path] = Choices()
            except (OSError, msgspec.DecodeError, UnicodeDecodeError) as error:
                remedy = "Restore a copy, or move it away: it is then written anew from the databases."
                raise Unavailable(f"{path} cannot be read: {error}. {remedy}") from error
        return _known[path]


def mark_forgotten(**names: Iterable[str]) -> None:
    """Adds to `sessions`, `commits`, `messages` or `shared`."""
    with _lock:
        _save(**{kind: getattr(saved(), kind).union(each) for kind, each in names.items()})


def keep_in_step(_topic: str = "") -> None:
    """Copies what the database knows."""
    with _lock:
        pauses = Pause.objects.order_by("pk").values_list("started", "ended")
        excluded = frozenset(Project.objects.filter(keep_history=False).values_list("path", flat=True))
        _save(
            pauses=[(start.timestamp(), end and end.timestamp()) for start, end in pauses],
            off_record=frozenset(OffRecordSession.objects.values_list("session", flat=True)),
            excluded=excluded,
            exclusions=_exclusions_with(excluded),
            purged={each.digest: each.at.timestamp() for each in Purged.objects.all()},
            projects=list(map(dict, Project.objects.order_by("pk").values())),
            withheld=_withheld(),
        )


def _follow_withheld(_topic: str) -> None:
    """Rewording an entry gives it a new id."""
    if saved().withheld:
        with _lock:
            _save(withheld=_withheld())


def _withheld() -> frozenset[str]:
    return frozenset(Withheld.objects.values_list("entry_id", flat=True))


def _exclusions_with(excluded: frozenset[str]) -> dict[str, list[tuple[float, float | None]]]:
    periods, now = dict(saved().exclusions), time.time()
    for folder in excluded - saved().excluded:
        periods[folder] = [*periods.get(folder, ()), (now, None)]
    for folder in (saved().excluded - excluded) & periods.keys():
        periods[folder] = [(start, end or now) for start, end in periods[folder]]
    return periods


def restore() -> None:
    """At start-up: a new database, or an old copy of one, is given the choices that it lacks."""

    def moment(at: float) -> datetime:
        return datetime.fromtimestamp(at, UTC)

    was = saved()
    for start, end in was.pauses:
        pause, _ = Pause.objects.get_or_create(started=moment(start))
        if end and not pause.ended:
            Pause.objects.filter(pk=pause.pk).update(ended=moment(end))
    OffRecordSession.objects.bulk_create(map(OffRecordSession, was.off_record), ignore_conflicts=True)
    purged = (Purged(digest, moment(at)) for digest, at in was.purged.items())
    Purged.objects.bulk_create(purged, ignore_conflicts=True)
    Withheld.objects.bulk_create(map(Withheld, was.withheld), ignore_conflicts=True)
    _restore_projects(was.projects)
    events.subscribe("changes", _follow_withheld)
    for topic in ("privacy", "projects"):
        events.subscribe(topic, keep_in_step)
        events.publish(topic)


def _restore_projects(rows: list[dict[str, Any]]) -> None:
    """Where the database and this file disagree, the more private choice holds."""
    known = list(Project.objects.all())
    for row in rows:
        same = [each for each in known if each.path == row["path"]]
        same += [
            each
            for each in known
            if (each.pk, each.creation_stamp) == (row["id"], row["creation_stamp"] or None)
        ]
        if same:
            Project.objects.filter(pk=same[0].pk).update(
                **{name: False for name in _SWITCHES if row[name] is False}
            )
        else:
            is_taken = Project.objects.filter(pk=row["id"]).exists()
            Project.objects.create(**row | {"id": None if is_taken else row["id"]})


def _save(**changes: object) -> None:
    choices = msgspec.structs.replace(saved(), **changes)
    if choices != saved():
        write_atomically(home() / NAME, msgspec.json.encode(choices, order="deterministic"))
        _known[home() / NAME] = choices
