"""Holding each turn against the lessons, and proposing what their records call for."""

from agents.turn import Turn
from core.text.excerpts import excerpt
from core.text.prose import sentences
from core.text.shell import Command, only_asks
from lessons import record
from lessons.attempts import Attempt, attempts_in
from lessons.book import Lesson, stopping
from lessons.calls import Call
from lessons.learning.naming import code
from lessons.learning.remarks import SENTENCES_READ, lays_down_a_rule
from lessons.matching import guide_for
from lessons.patterns import any_matches, arguments_of
from lessons.record import Kind
from lessons.rules import Rule, rule_of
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
        for match in guide.matches(Call(attempt.call.name, commands, attempt.call.edited)):
            kind = _verdict(match.lesson, attempt, turn) if match.is_mistake else None
            if kind == Kind.CAME_BACK or (kind and match.lesson not in verdicts):
                verdicts[match.lesson] = kind, attempt
    for lesson, (kind, attempt) in verdicts.items():
        what = code(attempt.call.command or ", ".join(attempt.call.edited))
        if kind == Kind.CAME_BACK:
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
            if lays_down_a_rule(sentence):
                offer_to_retire(lesson, turn, "You have since said the opposite.", sentence)


def _verdict(lesson: Lesson, attempt: Attempt, turn: Turn) -> str | None:
    """What a call that goes against the lesson says of it, if anything."""
    rule = lesson.rule
    if attempt.outcome in ("denied", "blocked"):
        return Kind.CAME_BACK
    wrong = [each for each in attempt.commands if lesson.stop_rule.verdict(Call("", [each])) == "deny"]
    if _was_asked_for(wrong, turn) and not rule.claims_failure:
        return None
    # A variable may have been set where the transcript does not show it.
    may_be_set = any(each.variables for each in rule.prefer)
    if not (rule.claims_failure or may_be_set):
        return Kind.CAME_BACK
    if attempt.outcome == "failed":
        # Red tests show that the command ran, and another command's failure is not this one's.
        is_its_failure = not attempt.is_code_at_fault and any(each in attempt.suspects for each in wrong)
        return Kind.CAME_BACK if is_its_failure else None
    return None if may_be_set or _is_narrower(wrong, rule) else Kind.CONTRADICTED


def _was_asked_for(commands: list[Command], turn: Turn) -> bool:
    asked_for = [each for said in sentences(turn.human)[:SENTENCES_READ] for each in rule_of(said).prefer]
    return any(any_matches(asked_for, each) for each in commands)


def _is_narrower(commands: list[Command], rule: Rule) -> bool:
    """That part of the tests passes without a flag does not show that all of them do."""
    aimed_at = {word for each in commands for word in arguments_of(each.forms[-1]).plain}
    named = {word for each in rule.avoid for word in arguments_of(each.words).plain}
    return rule.adds_something and not aimed_at <= named


def _contradictions(lesson: Lesson) -> int:
    """Those since the mistake last proved it right."""
    rows = record.events_of(lesson)
    proofs = rows.filter(kind__in=(Kind.TAUGHT, Kind.CAME_BACK))
    last = proofs.order_by("pk").values_list("pk", flat=True).last()
    return rows.filter(kind=Kind.CONTRADICTED, pk__gt=last or 0).count()


def came_back(lesson: Lesson, turn: Turn, project: Project | None, quote: str) -> None:
    record.note([lesson.key], Kind.CAME_BACK, project, turn.session, turn.id, turn.at)
    count = record.events_of(lesson).filter(kind=Kind.CAME_BACK).count()
    # Asked once: not again of a person who has since switched it off.
    if (
        count >= RELAPSES_BEFORE_STOPPING
        and lesson.stop_rule
        and not lesson.is_marked
        and not record.was_stopping(lesson)
    ):
        propose(
            "stop",
            f"Stop the agent first when it goes against “{excerpt(lesson.text, 400)}”: {lesson.stop_rule}",
            stopping(lesson, lesson.stop_rule),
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
