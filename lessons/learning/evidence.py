"""What other turns say of a finding: that it has happened before, or that the call is usually no trouble."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from agents.messages import message_number
from agents.turn import Turn
from history.turns import turn_before, turns_holding
from lessons import record
from lessons.attempts import attempts_in
from lessons.learning import widening
from lessons.learning.findings import Finding
from lessons.learning.mistakes import findings_in
from lessons.learning.referents import spoken_of
from lessons.models import LessonEvent
from lessons.stopping.past_calls import recent_turns
from lessons.stopping.stop_rule import StopRule
from memory.models import Project

CONVERSATIONS_READ = 200
# A guess is held against this many of the latest turns that made its call.
TURNS_WEIGHED = 6

# A turn, by its conversation and its id.
Place = tuple[str, str]


def with_repeats(finding: Finding, turn: Turn, project: Project | None) -> Finding:
    """One step surer for each other conversation that it came up in."""
    places = _noticed(finding.family, project) - {(turn.session, turn.id)}
    if finding.family != finding.theme:
        finding, places = _best_wording(finding, places)
    elsewhere = len({session for session, _ in places} - {turn.session})
    # The person's refusals of a command count within one conversation as well.
    is_refusal = finding.origin == "denial" and finding.certainty == "faint" and finding.wrong
    return finding.after(elsewhere or int(bool(places and is_refusal)))


def _best_wording(finding: Finding, places: set[Place]) -> tuple[Finding, set[Place]]:
    """Of this objection and the earlier ones that it backs, the most telling, with its other evidence."""
    found = ((place, each) for place in sorted(places) for each in findings_at(*place) or ())
    earlier = [(place, each) for place, each in found if each.family == finding.family]

    def evidence_for(one: Finding) -> list[tuple[Place, Finding]]:
        return [(place, each) for place, each in earlier if one.is_backed_by(each)]

    wordings = [*(each for _, each in earlier if each.is_backed_by(finding)), finding]
    best = max(wordings, key=lambda each: (bool(evidence_for(each)), _how_telling(each)))
    evidence = evidence_for(best)
    text = _naming_each_call([*(each for _, each in evidence), finding], best)
    best = replace(best, certainty=finding.certainty, quote=finding.quote, needs_person=finding.needs_person)
    return replace(best, text=text), {place for place, _ in evidence}


def _naming_each_call(findings: list[Finding], best: Finding) -> str:
    """Its words, with the calls of those that are worded the same."""
    alike = list(
        {each.subject: each for each in findings if each.frame and each.frame == best.frame}.values()
    )
    others = [each.subject for each in alike[:-1]]
    return (widening.widened(alike[-1], others) if others else None) or best.text


def findings_at(session: str, message: str) -> list[Finding] | None:
    """None when History no longer has that turn."""
    number = message_number(message)
    turns = turns_holding(session, number, number) if number else []
    return findings_in(turns[0], turn_before(turns[0])) if turns else None


def is_outweighed(finding: Finding, now: Turn, project: Project | None) -> bool:
    """Whether its call has lately gone well as often as not. The person's own word outweighs that."""
    if not finding.can_be_disproved:
        return False
    went_well = list(islice(_outcomes(finding, now, project), TURNS_WEIGHED - 1))
    well, badly = went_well.count(True), went_well.count(False) + 1
    # A service that is mostly running already is still worth a lesson, once it has been missed twice.
    return well >= badly and not (finding.rule.steps and len(_noticed(finding.theme, project)) > 1)


def lets_through(rule: StopRule, turn: Turn, unasked: bool) -> bool:
    """Whether a call that the rule would stop ran, and worked. `unasked` omits one that the prompt names."""
    attempts = attempts_in(turn)
    verdicts = rule.verdicts(each.as_call for each in attempts)
    met = (each for each, verdict in zip(attempts, verdicts, strict=True) if verdict != "allow")
    return any(each.has_worked and not (unasked and spoken_of(turn.human, each)) for each in met)


def _noticed(name: str, project: Project | None) -> set[Place]:
    events = LessonEvent.objects.filter(lesson=record.digest(name), project=project)
    return set(events.filter(kind=record.Kind.NOTICED).values_list("session", "message"))


def _how_telling(finding: Finding) -> tuple[bool, bool]:
    """What the person said beats a guess, and what to run instead beats a bare ban."""
    return not finding.is_a_guess, finding.certainty == "sure" or bool(finding.rule.prefer)


def _outcomes(finding: Finding, now: Turn, project: Project | None) -> Iterator[bool]:
    """For each earlier turn that made the call, the newest first, whether that went well."""
    rule, noticed = finding.stop_rule, _noticed(finding.theme, project)
    names = {each.program for each in rule.patterns}
    for turns in recent_turns(lambda each: each == project, CONVERSATIONS_READ) if names else ():
        earlier = [each for each in turns if _is_before(each, now)]
        for at, turn in reversed(list(enumerate(earlier))):
            # The person objects to a call that has run in their next prompt.
            following = turns[at + 1 : at + 2] if finding.origin == "denial" else []
            if (turn.session, turn.id) in noticed:
                yield False
            elif (
                any(name in call.command for call in turn.calls for name in names)
                and noticed.isdisjoint((each.session, each.id) for each in following)
                and lets_through(rule, turn, unasked=finding.origin == "denial" and not finding.is_a_guess)
            ):
                yield True


def _is_before(turn: Turn, now: Turn) -> bool:
    return turn.position < now.position if turn.session == now.session else turn.at <= now.at
