"""When the person says afterwards that their last message was a mistake, or off the record."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from django.db.models import Q

from agents.turn import Turn
from core import events
from core.errors import NaseemError
from core.text.confidence import takes_back_the_last
from history.forgetting import withhold_turns
from history.turns import turn_before
from memory.filing.outcomes import close
from memory.judgement.openers import bare
from memory.models import By, Change, Note, Project, Proposal
from memory.purging import purge_entry
from memory.store import journal, purge
from memory.store.undo import undo

_SECOND_THOUGHT = re.compile(
    r"(?i)(?:(?:scratch|forget|ignore|disregard) (?:that|what i (?:just )?said)"
    r"|(?:oops\W+)?wrong (?:window|chat|project|repo|terminal|session|tab))(?:$|[,.!;])"
)


def heed_second_thoughts(turn: Turn, _project: Project | None, live: bool) -> None:
    """After "no, scratch that", what Naseem filed from the turn before is undone."""
    opening = bare(turn.human[:200]).removeprefix("no ")
    if not (live and _SECOND_THOUGHT.match(opening) and (before := turn_before(turn))):
        return
    said_in_it = Q(session=turn.session, message=before.id)
    with journal.lock:
        for note in Note.objects.filter(said_in_it, outcome=Note.Outcome.WAITING):
            close(note, Note.Outcome.DROPPED, "You took it back.")
        for change in Change.objects.filter(said_in_it, by=By.FILER, undone=False).order_by("-pk"):
            # The person may have edited the entry since, and their edit stays.
            with suppress(NaseemError):
                undo(change.pk)


def take_back(turn: Turn, _project: Project | None, _live: bool) -> None:
    """Erases the turn before this one, and what was filed from it.

    This turn goes too, since its reply may repeat the words. It must run after the steps that learn.
    """
    if not takes_back_the_last(turn.human) or not (before := turn_before(turn)):
        return
    since = datetime.fromtimestamp(before.at, UTC)
    # An agent's note has only its time, and a prompt's time is that of its hook, a little earlier.
    said_in_them = Q(session=turn.session) & (Q(said_at__gte=since) | Q(message=before.id))
    with journal.lock:
        Note.objects.filter(said_in_them).delete()
        Proposal.objects.filter(said_in_them, change=None).delete()
        filed = list(Change.objects.filter(said_in_them).order_by("-pk"))
        entries = [(edit.key, edit.after) for each in filed for edit in each.entry_edits.exclude(after="")]
        for change in filed:
            undo(change.pk, force=True)
    for key, text in entries:
        purge_entry(key, text, for_good=False)
    withhold_turns(turn.session, before.position, max(turn.position, before.position))
    purge.empty_log()
    events.publish("proposals")
