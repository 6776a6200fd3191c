"""The job that reads recent conversations for runs of skills, corrections and work that recurs."""

import time

from agents.turn import Turn
from core import events
from core.config import settings
from core.state import held
from history.conversations import Conversation, find_conversation, recent_conversations
from history.turns import turns_of
from memory.models import Project
from skills import runs
from skills.learning import drafts, wording
from skills.learning.recurrence import draft_recurring
from skills.learning.steps import is_everyday, steps_of
from skills.models import Run, Trail

RECENT_CONVERSATIONS = 300
STEPS_KEPT = 300
MOST_STEPS_CORRECTED = 8
LONGEST_ORDER = 200
# Read a little at a time, with a pause between, so that a large History never holds up a hook.
TURNS_AT_ONCE = 40
PAUSE_SECONDS = 0.05
# Without word that its turn has ended, a conversation is read once it has been quiet for this long.
QUIET_SECONDS = 120.0

_turn_ended: set[str] = held(set())
_unread: list[Conversation] = held([])
_with_new_steps: set[str] = held(set())


def notice_turn(turn: Turn, project: Project | None, live: bool) -> None:
    if turn.calls or turn.skills or turn.human:
        _turn_ended.add(turn.session)
        events.publish("turn for skills")


def read_conversations(hurry: bool) -> float | None:
    waits = False
    if not _unread:
        ended = {_turn_ended.pop() for _ in range(len(_turn_ended))}
        changed = _changed_conversations()
        quiet_since = time.time() - QUIET_SECONDS
        _unread.extend(c for c in changed if hurry or c.session in ended or c.ended < quiet_since)
        waits = len(_unread) < len(changed)
    if _unread:
        if not _read(conversation := _unread.pop()):
            _unread.append(conversation)
        return 0 if hurry else PAUSE_SECONDS
    if _with_new_steps:
        changed_sessions = {_with_new_steps.pop() for _ in range(len(_with_new_steps))}
        if settings().learn_skills:
            draft_recurring(
                dict(Trail.objects.order_by("-position").values_list("session", "steps")), changed_sessions
            )
    return QUIET_SECONDS if waits else None


def _changed_conversations() -> list[Conversation]:
    """Also lets go of those that are no longer recent, and of the runs in those that were forgotten."""
    recent = recent_conversations(RECENT_CONVERSATIONS)
    read_to = dict(Trail.objects.values_list("session", "read_to"))
    if gone := read_to.keys() - {each.session for each in recent}:
        Trail.objects.filter(session__in=gone).delete()
        Run.objects.filter(
            session__in=[session for session in gone if not find_conversation(session)]
        ).delete()
    return [each for each in recent if each.last_message > read_to.get(each.session, 0)]


def _read(conversation: Conversation) -> bool:
    """Whether it was read to its end."""
    trail = Trail.objects.filter(session=conversation.session).first() or Trail(conversation.session)
    turns = turns_of(conversation.session, after=trail.position - 1, most=TURNS_AT_ONCE)
    steps = [(position, signature) for position, signature in trail.steps if position < trail.position]
    for turn, following in zip(turns, [*turns[1:], None], strict=False):
        _learn_from_correction(turn, following)
        if not (turn.skills or turn.scripted):
            steps += [(turn.position, step.signature) for step in steps_of(turn)]
    if [list(step) for step in steps[-STEPS_KEPT:]] != trail.steps:
        _with_new_steps.add(conversation.session)
    finished = len(turns) < TURNS_AT_ONCE
    trail.steps, trail.position = steps[-STEPS_KEPT:], turns[-2:][0].position if turns else trail.position
    trail.read_to = conversation.last_message if finished else trail.read_to
    trail.save()
    if any(turn.skills for turn in turns):
        events.publish("skill runs")
    return finished


def _learn_from_correction(turn: Turn, following: Turn | None) -> None:
    """The person corrects a run as they deny one of its calls, or in their next prompt."""
    said = [(turn, call.feedback) for call in turn.calls if call.feedback]
    # Only a skill's run, or work that was then done over, is worth asking the judge about.
    matters = following and not following.scripted and (turn.skills or (turn.calls and following.calls))
    if following and matters and wording.is_correction(following.human):
        said.append((following, following.human))
    corrected = runs.record(turn, corrected=bool(said))
    if not said or not settings().learn_skills:
        return
    for where, text in said:
        for name in corrected:
            drafts.propose_correction(name, wording.own_words(text), where)
    if said[-1][0] is following and turn.calls and not turn.skills:
        _draft_corrected_way(turn, said[-1][0])


def _draft_corrected_way(mistaken: Turn, correction: Turn) -> None:
    """A correction makes a skill when it lays down an order of steps. A single rule is a lesson."""
    steps, words = steps_of(correction), wording.own_words(correction.human)
    signatures = [step.signature for step in steps]
    special = [each for each in signatures if not is_everyday(each)]
    # Other work in the same turn would be taken for steps.
    is_all_of_it = 1 < len(steps) <= MOST_STEPS_CORRECTED and not any(
        call.edited for call in correction.calls
    )
    # A longer prompt describes a problem, and its "first" and "then" are part of the story.
    is_all_of_it &= len(words) <= LONGEST_ORDER
    if not (is_all_of_it and wording.places_a_step(words) and wording.telling_words(mistaken.human)):
        return
    if (
        special
        and wording.plain_terms(words) & wording.plain_terms(" ".join(special))
        and not drafts.is_known(signatures)
    ):
        drafts.draft_procedure(steps, [mistaken], correction)
