"""Noting and forgetting on request, from the command line or a tool."""

from assistant import following, recall
from memory import facts
from memory.caller import Caller
from memory.errors import NaseemError
from memory.filing.notes import jot
from memory.models import By, EntryEdit, Note
from memory.store import reading
from memory.store.entries import Entry
from memory.store.journal import Source
from memory.store.purge import STILL_HELD


def note(texts: list[str], caller: Caller, scope: str = "", replaces: str = "") -> list[Note]:
    reply_of = "" if caller.is_person else following.running_reply(caller.session, caller.project)
    if replaces:
        # This is the agent correcting its own note, after seeing the nearest entries.
        Note.objects.filter(text__in=texts, outcome=Note.Outcome.WAITING, from_person=False).delete()
    return jot(texts, caller, scope=scope, replaces=replaces, reply_of=reply_of)


def forget(reference: str, caller: Caller, purge: bool = False) -> str:
    """Takes an entry's id or words, or nothing for "forget that"."""
    if purge:
        caller.require_person("A purge cannot be undone, so it")
    try:
        entry = recall.entry_named(reference, caller) if reference else _last_filed(caller)
    except NaseemError:
        if not purge or not facts.purge_removed(reference):
            raise
        return f"Forgotten for good. {STILL_HELD}"
    session = following.running_reply(caller.session, caller.project) or caller.session
    change = facts.forget_entry(entry, by=caller.by, purge=purge, source=Source(session=session))
    return (
        f"{change.summary}. Undo: naseem undo {change.pk}" if change else f"Forgotten for good. {STILL_HELD}"
    )


def _last_filed(caller: Caller) -> Entry:
    filed = EntryEdit.objects.filter(change__outside=False, change__undoes=None).exclude(after="")
    for edit in filed.exclude(change__by=By.SYNC).order_by("-pk")[:50]:
        if facts.is_visible(edit.key, edit.owner, caller.project):
            if entry := reading.read(edit.key).by_id.get(edit.after_id):
                return entry
            break
    raise NaseemError("Nothing that was just filed is left to forget. Name the entry by its id or its words.")
