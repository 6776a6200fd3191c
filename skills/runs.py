"""The runs that followed a skill, and how they ended."""

from collections import Counter, defaultdict

from django.db.models import Count
from django.template.loader import render_to_string

from agents.messages import Message
from agents.turn import Turn
from core.text.plurals import counted
from history.turns import turns_holding
from skills import library
from skills.models import Run

Usage = Counter[str]


def record(turn: Turn, corrected: bool) -> list[str]:
    """Returns the skills whose run is only now known to have been corrected."""
    outcome = Run.Outcome.CORRECTED if corrected else _ending(turn)
    newly_corrected = []
    for name in turn.skills:
        details = {"agent": turn.agent, "at": turn.at, "outcome": outcome}
        run, is_new = Run.objects.get_or_create(details, skill=name, session=turn.session, message=turn.id)
        if run.outcome not in (outcome, Run.Outcome.CORRECTED):
            run.outcome, is_new = outcome, True
            run.save()
        newly_corrected += [name] * (corrected and is_new)
    return newly_corrected


def usage() -> defaultdict[str, Usage]:
    """By skill, how many runs ended in each way."""
    counted: defaultdict[str, Usage] = defaultdict(Counter)
    for skill, outcome, number in Run.objects.values_list("skill", "outcome").annotate(Count("pk")):
        counted[skill][outcome] = number
    return counted


def in_words(used: Usage) -> str:
    endings = ", ".join(f"{used[outcome]} {outcome}" for outcome in Run.Outcome.values if used[outcome])
    return f"Used {counted(used.total(), 'time')}: {endings}" if used else "Not used yet"


def lines_under_replies(session: str, messages: list[Message]) -> dict[int, str]:
    """For History's page: by message, the line that names the skills which its turn followed."""
    spoken = [each for each in messages if not each.thread]
    turns = turns_holding(session, spoken[0].number, spoken[-1].number) if spoken else []
    on = set(library.switched_on())
    lines: dict[int, str] = {}
    for turn, following in zip(turns, [*turns[1:], None], strict=False):
        if turn.skills:
            end = following.position if following else float("inf")
            own = [each for each in spoken if turn.position <= each.number < end]
            # A run that was stopped before it said anything has only its prompt.
            first = next((each.number for each in own if each.kind == "reply"), turn.position)
            followed = [(name, library.find(name), name in on) for name in turn.skills]
            lines[first] = render_to_string("skills/_followed.html", {"followed": followed})
    return lines


def _ending(turn: Turn) -> str:
    if turn.interrupted or (turn.calls and turn.calls[-1].outcome == "denied"):
        return Run.Outcome.INTERRUPTED
    return Run.Outcome.FAILED if turn.calls and turn.calls[-1].outcome != "ok" else Run.Outcome.FINISHED
