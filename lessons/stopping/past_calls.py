"""The calls that agents have lately made, against which a rule is tried."""

from collections.abc import Callable, Iterator
from itertools import islice

from agents.turn import Turn
from history.conversations import recent_conversations
from history.scope import project_of
from history.turns import turns_of
from lessons.attempts import attempts_in
from lessons.stopping.stop_rule import StopRule
from memory.models import Project

CONVERSATIONS_READ = 40


def recent_turns(is_wanted: Callable[[Project | None], bool]) -> Iterator[list[Turn]]:
    """By conversation, the newest first."""
    held = (each for each in recent_conversations() if is_wanted(project_of(each.cwd)))
    return (turns_of(each.session) for each in islice(held, CONVERSATIONS_READ))


def worked_last_time(rule: StopRule, now: Turn, project: Project | None) -> bool:
    """Whether the last call before this turn that the rule would stop worked. Red tests say neither."""
    programs = {each.program for each in rule.patterns}
    conversations = recent_turns(lambda each: each == project) if programs else ()
    for turn in (each for turns in conversations for each in reversed(turns)):
        is_earlier = turn.position < now.position if turn.session == now.session else turn.at <= now.at
        if is_earlier and any(name in call.command for call in turn.calls for name in programs):
            for attempt in reversed(attempts_in(turn)):
                if rule.verdict(attempt.as_call) != "allow" and not attempt.is_red:
                    return attempt.has_worked
    return False
