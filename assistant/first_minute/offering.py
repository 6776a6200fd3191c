"""When to look: by itself once old conversations have come in, and whenever the person asks."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec
from django.db.models import QuerySet

from agents import connections
from assistant.first_minute import FIND, IMPORT
from assistant.first_minute.points import scan_apart
from assistant.models import Conversation as Followed
from core import events, locks
from core.files import write_atomically
from core.home import home
from history import scope
from history.conversations import Conversation, recent_conversations
from history.incoming import sweep
from history.incoming.sources import agent_folders
from memory import privacy, proposals
from memory.models import Project, Proposal

FINDS = 20
JUDGE = 2
# An import comes in several sweeps, and is looked at when they have stopped.
QUIET_SECONDS = 3.0
# Looking again only after this much growth keeps the work small, however History arrives.
GROWTH = 1.2
# So few are read sooner than another process would start, with a second copy of the embedding model.
MESSAGES_IN_DAEMON = 100

_one_at_a_time = locks.Lock("first minute")


class LastLook(msgspec.Struct):
    """History as it was at the last look."""

    messages: int = 0
    conversations: int = 0
    excluded: list[int] = []
    imports_offered: bool = False
    # Finds of an earlier judge are looked for again.
    judge: int = 1


def offer_all(environment: Mapping[str, str]) -> tuple[list[Proposal], list[str]]:
    """On request. Returns what waits in the Inbox, and why any file could not be read."""
    sweep.sweep(agent_folders(environment))
    return _look(_old_conversations(), FINDS, environment)


class FirstMinute:
    """The background job. Unasked, it offers twenty finds in all."""

    def __init__(self) -> None:
        self._due = time.monotonic() + QUIET_SECONDS
        events.subscribe("history", self._put_off)

    def _put_off(self, _topic: str) -> None:
        self._due = time.monotonic() + QUIET_SECONDS

    def __call__(self, hurry: bool) -> float | None:
        if not hurry and (wait := self._due - time.monotonic()) > 0:
            return wait
        if sweep.imports.running or privacy.paused():
            return None
        old, before = _old_conversations(), _last_look()
        now = _state(old)
        # What waits must not outlast the conversation or the project that it came from.
        lost = (
            now.conversations < before.conversations
            or now.excluded != before.excluded
            or before.judge < JUDGE
        )
        untried = not (before.messages or before.imports_offered)
        if untried or now.messages > GROWTH * before.messages or (lost and _waiting().exists()):
            settled = Proposal.objects.filter(kind=FIND).exclude(state=Proposal.State.PENDING).count()
            _look(old, max(0, FINDS - settled), os.environ)
        return None


def _look(
    old: list[Conversation], most: int, environment: Mapping[str, str]
) -> tuple[list[Proposal], list[str]]:
    # Imported late, like the finds below: the daemon starts without their patterns.
    from assistant.first_minute.imports import import_offers

    with _one_at_a_time:
        state = _state(old)
        finds = _finds(old, most) if old and most else []
        imports, problems = import_offers(environment)
        waiting = proposals.renew(_waiting(), [*finds, *imports])
        if waiting:
            proposals.show_in_order(waiting)
        state.imports_offered = bool(imports) or _last_look().imports_offered
        if state != _last_look():
            write_atomically(_record(), msgspec.json.encode(state))
        return waiting, problems


def _finds(old: list[Conversation], most: int) -> list[proposals.Offer]:
    from assistant.first_minute.finds import best_finds
    from assistant.first_minute.scan import scan

    is_small = sum(each.messages for each in recent_conversations()) <= MESSAGES_IN_DAEMON
    return best_finds((scan if is_small else scan_apart)({each.session for each in old}), most)


def _waiting() -> QuerySet[Proposal]:
    return proposals.pending().filter(kind__in=(FIND, IMPORT))


def _old_conversations() -> list[Conversation]:
    """Not the live ones, which are learned from turn by turn, nor an excluded project's."""
    followed = set(Followed.objects.values_list("session", flat=True))
    connected = {agent: each.connected_at for agent, each in connections.connections().items()}
    in_view = scope.seen_from(None, everywhere=True)
    return [
        each
        for each in recent_conversations()
        if each.session not in followed
        and each.ended < (connected.get(each.agent) or float("inf"))
        and in_view(each.cwd)
    ]


def _state(old: list[Conversation]) -> LastLook:
    excluded = Project.objects.filter(keep_history=False).order_by("pk").values_list("pk", flat=True)
    return LastLook(sum(each.messages for each in old), len(old), list(excluded), judge=JUDGE)


def _last_look() -> LastLook:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(_record().read_bytes(), type=LastLook)
    return LastLook()


def _record() -> Path:
    return home() / "first-minute.json"
