"""Noting and forgetting on request, from the command line or a tool."""

import os

from agents.messages import message_number
from assistant import following, opening
from assistant.briefing.echoes import echoes_among
from core.errors import NaseemError
from core.home import home
from history import forgetting
from history import reading as history
from history.incoming.sources import agent_folders
from history.incoming.sweep import sweep
from memory import facts
from memory.caller import Caller
from memory.filing.notes import jot, new_note
from memory.models import By, EntryEdit, Note
from memory.profiles import PERSONA_SUMMARY
from memory.store import places, reading
from memory.store.entries import Entry
from memory.store.journal import Source


def note(texts: list[str], caller: Caller, scope: str = "", replaces: str = "") -> list[Note]:
    reply_of = "" if caller.is_person else following.running_reply(caller)
    if replaces:
        # This is the agent correcting its own note, after seeing the nearest entries.
        Note.objects.filter(text__in=texts, outcome=Note.Outcome.WAITING, from_person=False).delete()
    echoes = set() if replaces else echoes_among(texts, caller.project)
    known = [new_note(text, caller) for text in texts if text in echoes]
    for each in known:
        each.outcome, each.reason = Note.Outcome.KNOWN, "It repeats the briefing."
        each.scope = scope or ("project" if caller.project else "general")
    Note.objects.bulk_create(known)
    fresh = [text for text in texts if text not in echoes]
    notes = jot(fresh, caller, scope=scope, replaces=replaces, reply_of=reply_of)
    # SQLite flushes its log only now and then, for the hooks' sake. "Noted" must outlast a power cut.
    with open(home() / "naseem.sqlite3-wal", "rb") as log:
        os.fsync(log.fileno())
    return known + notes


def forget(reference: str, caller: Caller, purge: bool = False) -> str:
    """Takes an entry's id or words, or nothing for "forget that"."""
    if purge:
        caller.require_person("A purge cannot be undone, so it")
    if purge or reference.startswith("session:"):
        # What is still unread would otherwise come in afterwards.
        sweep(agent_folders(caller.environment))
    if history.is_reference(reference):
        return _forget_in_history(reference, caller, purge)
    try:
        entry = opening.entry_named(reference, caller) if reference else _last_filed(caller)
    except NaseemError:
        if not purge or not (purged := facts.purge_removed(reference)):
            raise
        return f"Forgotten for good. {purged}"
    if purge:
        return f"Forgotten for good. {facts.purge(entry)}"
    session = following.running_reply(caller) or caller.session
    change = facts.forget_entry(entry, by=caller.by, source=Source(session=session))
    return f"{change.summary}. Undo: naseem undo {change.pk}" if change else "It was already gone."


def _forget_in_history(reference: str, caller: Caller, purge: bool) -> str:
    caller.require_person("Removing from History cannot be undone, so it")
    if message_number(reference):
        session = history.conversation_holding(reference).session
        raise NaseemError(f"A message goes only with its conversation: naseem forget session:{session}")
    if not reference.startswith("session:"):
        if not purge:
            raise NaseemError("A commit can only be deleted for good. Add --purge to do that.")
        purged = forgetting.purge_commits(history.commit_named(reference, caller.project).hash)
        return f"The commit is deleted. {purged}"
    session = reference.removeprefix("session:")
    if not forgetting.is_known(session):
        raise NaseemError(f"There is no conversation {session!r} in History. See `naseem sessions`.")
    commits = len(forgetting.commits_from([session]))
    if purge:
        purged = forgetting.purge_conversations([session])
        return f"Forgotten for good, with its commits ({commits}). Entries filed from it stay. {purged}"
    forgetting.forget_conversations([session])
    return f"It is out of History for good. Its quotes and commits ({commits}) stay; --purge takes those."


def _last_filed(caller: Caller) -> Entry:
    filed = EntryEdit.objects.filter(change__outside=False, change__undoes=None).exclude(after="")
    for edit in filed.exclude(change__by=By.SYNC).exclude(section=PERSONA_SUMMARY).order_by("-pk")[:50]:
        if facts.is_visible(edit.key, edit.owner, caller.project):
            for key in places.layers_of(edit.key):
                if entry := reading.read(key).by_id.get(edit.after_id):
                    return entry
            break
    raise NaseemError("Nothing that was just filed is left to forget. Name the entry by its id or its words.")
