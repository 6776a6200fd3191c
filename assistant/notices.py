"""The quiet lines that the person sees in their agent's terminal."""

import time

from assistant.models import Conversation
from core import events
from core.files import write_atomically
from core.home import home
from core.text.excerpts import excerpt
from memory import proposals
from memory.models import By, Change
from memory.profiles import PERSONA_SUMMARY

DAY = 86_400


def notice(conversation: Conversation, is_watched: bool) -> str:
    """The day's one line about the Inbox is not spent on a script or a subagent, which nobody watches."""
    return "\n".join(filter(None, (_filings(conversation), _inbox() if is_watched else "")))


def _inbox() -> str:
    """A line on the proposals that wait. It is given once a day, to whichever conversation comes first."""
    if not (waiting := _waiting()):
        return ""
    record = home() / "inbox-announced"
    if record.exists() and abs(time.time() - record.stat().st_mtime) < DAY:
        return ""
    write_atomically(record, b"")
    what = "1 proposal waits" if waiting == 1 else f"{waiting} proposals wait"
    return f"Naseem: {what} in the Inbox. To look: naseem inbox"


@events.cached_until("proposals")
def _waiting() -> int:
    return proposals.pending().count()


def _filings(conversation: Conversation) -> str:
    """One quiet line for the person about what this conversation has had filed since the last one."""
    filed = _filed_since(conversation.session, conversation.announced_to)
    if not filed or not conversation.session:
        return ""
    conversation.announced_to = filed[-1].pk
    more = f", and {len(filed) - 1} more (naseem changes)" if len(filed) > 1 else ""
    return f"Naseem: {excerpt(filed[-1].summary, 160)}{more}. To undo: naseem undo {filed[-1].pk}"


@events.cached_until("changes")
def _filed_since(session: str, change_id: int) -> list[Change]:
    since = Change.objects.filter(session=session, pk__gt=change_id).order_by("pk")
    since = since.exclude(entry_edits__section=PERSONA_SUMMARY)
    return [change for change in since if change.complete and not change.undone and change.by != By.YOU]
