"""What happens once a turn has ended. The wiring module lists the steps."""

import logging
from collections.abc import Callable
from datetime import UTC, datetime

from django.utils import timezone

from agents.turn import Turn
from core.state import held
from memory.models import Project
from memory.privacy import asks_not_to_keep
from memory.store.journal import Source

log = logging.getLogger(__name__)

# Takes the turn, its project, and whether it is live. A turn that is not live may only yield proposals.
Step = Callable[[Turn, Project | None, bool], None]
steps: list[Step] = held([])


def learn_from(turn: Turn, project: Project | None, live: bool) -> None:
    if asks_not_to_keep(turn.human):
        return
    for step in steps:
        try:
            step(turn, project, live and not turn.scripted)
        except Exception:
            log.exception("%s failed on a turn of %s", step.__name__, turn.session)


def source_of(turn: Turn, quote: str) -> Source:
    said_at = datetime.fromtimestamp(turn.at, UTC) if turn.at else timezone.now()
    return Source(quote, turn.agent, turn.session, turn.id, said_at)
