"""The moments at which recall may speak, as the hooks call them."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial

from agents.failures import Failure
from assistant.recall.errors import recall_failure
from assistant.recall.files import recall_file
from assistant.recall.handoff import recall_last_time, recall_own_points
from assistant.recall.prompts import recall_prompt
from assistant.recall.requests import Prompt, start_reading
from assistant.recall.telling import AT_A_PROMPT, Listener, Recollection, Told, tell
from core import config, events
from core.errors import NaseemError
from core.state import held
from core.text.excerpts import both_ends
from history.conversations import recent_conversations
from memory import privacy

log = logging.getLogger(__name__)

EDGE_CHARACTERS = 4000
MOST_FILES = 5
# Seconds after which the hook has stopped listening. What is found later must not count as told.
IN_TIME, IN_TIME_AT_START = 0.6, 2.4


def at_start(listener: Listener, source: object) -> Told:
    """A conversation that is resumed or forked has its own past."""
    events.publish("starts")
    if source == "compact":
        return _told(recall_own_points, listener, "Recalled after compaction", IN_TIME_AT_START)
    if source in ("resume", "fork"):
        return Told()
    return _told(recall_last_time, listener, "Last time here", IN_TIME_AT_START)


def read_ahead(listener: Listener, whole: str) -> Prompt | None:
    """Call first, so that the model reads the prompt while the hook does its other work."""
    with _failure_logged():
        if _is_on(listener) and listener.earlier:
            return start_reading(both_ends(whole, EDGE_CHARACTERS), under_way=bool(listener.own))
    return None


def at_prompt(listener: Listener, prompt: Prompt) -> Told:
    return _told(partial(recall_prompt, prompt), listener, AT_A_PROMPT)


def at_failure(listener: Listener, failure: Failure) -> Told:
    return _told(partial(recall_failure, failure), listener, "Recalled at a failure")


def before_edit(listener: Listener, paths: list[str]) -> Told:
    """Each file is looked up only the first time that a conversation edits it."""
    looked_up = _files_looked_up(listener.session, listener.subagent)
    for path in [path for path in paths if path not in looked_up][:MOST_FILES]:
        told = _told(partial(recall_file, path), listener, "Recalled before an edit")
        if _is_in_time(listener, IN_TIME):
            looked_up.add(path)
        if told.context:
            return told
    return Told()


def get_ready(hurry: bool) -> None:
    """A job. It loads what the first prompt's recall needs while the person is still typing that prompt."""
    if config.settings().recall and recent_conversations(1):
        from history.search.exchanges import Exchanges
        from history.search.ranking import embed_meanwhile

        Exchanges([])
        embed_meanwhile("ready")


@held
@lru_cache(maxsize=256)
def _files_looked_up(session: str, subagent: str) -> set[str]:
    return set()


def _is_in_time(listener: Listener, seconds: float) -> bool:
    allowed = listener.caller.environment.get("NASEEM_HOOK_SECONDS", "")
    more = int(allowed) - 0.65 if allowed in ("1", "2", "3", "4") else 0
    return time.monotonic() - listener.asked_at < seconds + more


def _is_on(listener: Listener) -> bool:
    """Off the record nothing is recalled, since its receipt would show what was being talked about."""
    project = listener.audience.project
    if project and not (project.recall and project.keep_history):
        return False
    return config.settings().recall and not privacy.is_off_record(listener.session, listener.caller)


def _told(
    find: Callable[[Listener], Recollection | None],
    listener: Listener,
    occasion: str,
    in_time: float = IN_TIME,
) -> Told:
    if _is_on(listener):
        with _failure_logged():
            found = find(listener)
            return tell(found, listener, occasion) if _is_in_time(listener, in_time) else Told()
    return Told()


@contextmanager
def _failure_logged() -> Iterator[None]:
    """The briefing or the lesson in the same reply must still get through."""
    try:
        yield
    except Exception as error:
        log.error("Nothing could be recalled: %s", error, exc_info=not isinstance(error, NaseemError))
