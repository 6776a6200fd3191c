"""Holding each turn against the lessons, and proposing what their records call for."""

from agents.turn import Turn
from core.text.excerpts import excerpt
from core.text.prose import sentences
from core.text.shell import only_asks
from lessons import record
from lessons.attempts import Attempt, attempts_in
from lessons.book import Lesson, stopping
from lessons.corrections import SENTENCES_READ, lays_down_a_rule, was_only_for_now
from lessons.findings import code
from lessons.matching import guide_for
from lessons.models import Sighting
from lessons.patterns import any_matches
from lessons.rules import rule_of
from memory.after_turn import source_of
from memory.models import Project
from memory.proposals import propose
from memory.store.operations import removing

RELAPSES_BEFORE_STOPPING = 3
CONTRADICTIONS_BEFORE_RETIRING = 2


def track(turn: Turn, project: Project | None) -> None:
    """A lesson counts once a turn, however many calls made its mistake."""
    guide = guide_for(project)
    verdicts: dict[Lesson, tuple[str, Attempt]] = {}
    for attempt in attempts_in(turn) if guide.lessons else ():
        commands = [command for command in attempt.commands if not only_asks(command)]
        for meeting in guide.meetings(attempt.call.name, commands, attempt.call.edited):
            kind = _verdict(meeting.lesson, attempt, turn) if meeting.is_mistake else None
            if kind == Sighting.Kind.CAME_BACK or (kind and meeting.lesson not in verdicts):
                verdicts[meeting.lesson] = kind, attempt
    for lesson, (kind, attempt) in verdicts.items():
        what = code(attempt.call.command or ", ".join(attempt.call.edited))
        if kind == Sighting.Kind.CAME_BACK:
            came_back(lesson, turn, project, f"The agent tried {what}.")
            continue
        record.note([lesson.key], kind, project, turn.session, turn.id, turn.at)
        if (count := _contradictions(lesson)) >= CONTRADICTIONS_BEFORE_RETIRING:
            reason = f"What it warns of has since worked in {count} turns."
            offer_to_retire(lesson, turn, reason, f"{what} worked.")


def hear_changes_of_mind(turn: Turn, project: Project | None) -> None:
    """The filer keeps the new fact; the lesson that says otherwise should not outlive it."""
    lessons = guide_for(project).lessons
    for sentence in sentences(turn.human)[:SENTENCES_READ] if lessons else ():
        for lesson in (each for each in lessons if rule_of(sentence).opposes(each.rule)):
            if lays_down_a_rule(sentence) and not was_only_for_now(sentence):
                offer_to_retire(lesson, turn, "You have since said the opposite.", sentence)


def _verdict(lesson: Lesson, attempt: Attempt, turn: Turn) -> str | None:
    rule = lesson.rule
    if attempt.outcome != "ok":
        return Sighting.Kind.CAME_BACK
    if rule.claims_failure:
        return Sighting.Kind.CONTRADICTED
    asked_for = [
        pattern for sentence in sentences(turn.human)[:SENTENCES_READ] for pattern in rule_of(sentence).prefer
    ]
    was_asked = any(rule.forbids(each) and any_matches(asked_for, each) for each in attempt.commands)
    # A variable may have been set where the transcript does not show it.
    return None if was_asked or any(each.variables for each in rule.prefer) else Sighting.Kind.CAME_BACK


def _contradictions(lesson: Lesson) -> int:
    """Those since the mistake last proved it right."""
    rows = record.sightings(lesson)
    proofs = rows.filter(kind__in=(Sighting.Kind.TAUGHT, Sighting.Kind.CAME_BACK))
    last = proofs.order_by("pk").values_list("pk", flat=True).last()
    return rows.filter(kind=Sighting.Kind.CONTRADICTED, pk__gt=last or 0).count()


def came_back(lesson: Lesson, turn: Turn, project: Project | None, quote: str) -> None:
    record.note([lesson.key], Sighting.Kind.CAME_BACK, project, turn.session, turn.id, turn.at)
    count = record.sightings(lesson).filter(kind=Sighting.Kind.CAME_BACK).count()
    # Asked once: not again of a person who has since switched it off.
    if (
        count >= RELAPSES_BEFORE_STOPPING
        and lesson.can_stop
        and not lesson.stops
        and not record.was_stopping(lesson)
    ):
        propose(
            "stop",
            f"Stop the agent first when it goes against “{excerpt(lesson.text, 400)}”",
            stopping(lesson, True),
            reason=f"The mistake has come back {count} times. Naseem can refuse the call and say why.",
            source=source_of(turn, quote),
            identity=lesson.entry.id,
        )


def offer_to_retire(lesson: Lesson, turn: Turn, reason: str, quote: str) -> None:
    propose(
        "retire",
        f"Retire the lesson “{excerpt(lesson.text, 400)}”",
        [removing(lesson.entry)],
        reason=reason,
        source=source_of(turn, quote),
        identity=lesson.entry.id,
    )
