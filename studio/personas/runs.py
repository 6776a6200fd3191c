"""Which conversations are a persona's, and the queue of their turns."""

from functools import cache

import msgspec

from agents.turn import Turn
from core import events
from core.state import held
from memory.models import Project
from studio.personas.corrections import corrections, lifting
from studio.personas.models import Casting, WaitingRun
from studio.personas.profiles import RULES, find


@held
@cache
def _castings() -> dict[str, str]:
    return dict(Casting.objects.values_list("session", "persona"))


def cast(session: str, persona: str) -> None:
    """From now on this conversation's turns are the persona's; "" ends that. Every hook calls it."""
    if session and _castings().get(session, "") != persona:
        Casting.objects.update_or_create(session=session, defaults={"persona": persona})
        _castings()[session] = persona


def after_run(persona: str, turn: Turn) -> None:
    """Queue a turn to be learned from. Mark it `scripted` when its prompt is not the person's own words."""
    WaitingRun.objects.create(persona=persona, turn=msgspec.msgpack.encode(turn))
    events.publish("persona runs")


def queue_if_cast(turn: Turn, _project: Project | None, live: bool) -> None:
    if (live or turn.scripted) and (persona := _castings().get(turn.session)):
        after_run(persona, turn)


def claims(turn: Turn, quote: str) -> bool:
    """Whether these words become a persona's own rule, and so must not be filed for every agent."""
    name = _castings().get(turn.session)
    persona = find(name) if name else None
    if persona is None or persona.document.problem:
        return False
    own = [each.quote for each in corrections(turn.human)]
    own += filter(None, (lifting(turn.human, entry.text) for entry in persona.parts[RULES]))
    return any(quote in each or each in quote for each in own)
