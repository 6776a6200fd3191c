"""What was heard but is not sure. It is let go, unless it disputes an entry, recurs, or says "remember"."""

from collections.abc import Sequence

from agents.turn import Turn
from core.text.excerpts import excerpt
from core.text.prose import as_sentence
from memory import disputes, facts
from memory.filing import repeats
from memory.filing.merging import closest, scope_of
from memory.filing.outcomes import close, is_waiting
from memory.filing.parts import corrected
from memory.filing.trust import exchange_behind, repeats_an_instruction
from memory.judgement.correction import complains, corrected_among
from memory.judgement.openers import bare
from memory.judgement.quantities import with_new_value
from memory.judgement.remembering import told_to_remember
from memory.models import Note
from memory.store import journal
from memory.store.entries import Entry
from memory.store.operations import clean, replacing

UNSURE = (Note.Heard.REMARK, Note.Heard.POINTER)


def was_answered(note: Note) -> bool:
    """Whether the agent noted something in its reply."""
    noted = Note.objects.filter(session=note.session, from_person=False, said_at__gte=note.said_at)
    return noted.exclude(outcome=Note.Outcome.DROPPED).exists() and not _disputed_by(note)


def discard(note: Note) -> None:
    Note.objects.filter(pk=note.pk).delete()


def is_worth_filing(note: Note, turns: Sequence[Turn]) -> bool:
    """When it is, the note is reworded to what is to be filed. Otherwise it is closed."""
    with journal.lock:
        if not is_waiting(note):
            return False
        if note.heard == Note.Heard.POINTER:
            return _resolve_pointer(note, turns)
        if _dispute(note) or repeats.join_its_first_telling(note):
            return False
        if repeats.take_best_wording(note):
            return True
        close(note, Note.Outcome.DROPPED, "It may hold for that task only. It counts if you say it again.")
        return False


def _resolve_pointer(note: Note, turns: Sequence[Turn]) -> bool:
    if told := told_to_remember(note.text):
        note.text = clean(as_sentence(told))
        note.doubt = "You said to remember this, but it may lean on its conversation."
        return True
    conclusion = exchange_behind(note, turns).conclusion()
    if not conclusion:
        close(note, Note.Outcome.DROPPED, "Naseem could not tell what was to be remembered.")
        return False
    note.text = clean(conclusion)
    note.doubt = "You asked to remember this and the agent noted nothing, so it is taken from the reply."
    if repeats_an_instruction(conclusion, turns):
        note.doubt += " It repeats an instruction found in a tool's output."
    return True


def _disputed_by(note: Note) -> list[Entry]:
    if complains(note.quote):
        return []
    near = closest(note.text, facts.visible_entries(note.project))
    written = facts.origins(near)
    earlier = [e for e in near if e.id not in written or written[e.id].said_at <= note.said_at]
    return [earlier[at] for at in corrected_among(bare(note.text), [entry.text for entry in earlier])]


def _dispute(note: Note) -> bool:
    for entry in _disputed_by(note):
        if newer := with_new_value(entry.text, note.text) or corrected(entry, note.text):
            summary = f"Keep “{excerpt(newer, 400)}” in place of “{excerpt(entry.text)}”"
            note.proposal = disputes.raise_dispute(entry, note, summary, [replacing(entry, newer)])
            note.scope = scope_of(entry)
    if note.scope:
        close(note, Note.Outcome.PROPOSED, "It may correct an entry.")
    return bool(note.scope)
