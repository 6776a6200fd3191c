"""When the person says afterwards that their last message was off the record."""

from datetime import UTC, datetime

from django.db.models import Q

from agents.turn import Turn
from core import events
from core.text.confidence import takes_back_the_last
from history.forgetting import withhold_turns
from history.turns import turn_before
from memory.models import Change, Note, Project, Proposal
from memory.purging import purge_entry
from memory.store import journal, purge
from memory.store.undo import undo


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
