"""What a purge does to the studio's notes and personas' summaries, which retell conversations."""

import msgspec

from agents.turn import Turn
from history.turns import turns_of
from memory.models import By, EntryEdit
from memory.purging import take_out
from memory.store import journal, places, purge, reading
from memory.store.purge import Purge
from studio.models import GuestLink
from studio.personas.learning import is_plain_line, line_for, roll_summary
from studio.personas.models import Casting, WaitingRun
from studio.personas.profiles import SUMMARY, Persona, all_personas


def join() -> None:
    purge.join(WaitingRun, widen=_take_what_retells)
    purge.holds_no_words(Casting, GuestLink)


def _take_what_retells(gone: Purge) -> None:
    with journal.lock:
        for run in WaitingRun.objects.all():
            turn = msgspec.msgpack.decode(run.turn, type=Turn)
            if turn.session in gone.sessions or gone.words.are_in(msgspec.to_builtins(turn)):
                run.delete()
        _take_studio_notes(gone)
        for persona in all_personas():
            _take_summary(persona, gone)
            _take_learned_rules(persona, gone)


def _retells(gone: Purge, text: str) -> bool:
    return gone.reaches(None) and gone.words.without_echoes(text) != text


def _take_studio_notes(gone: Purge) -> None:
    """Those that a model drew from a run. What the person wrote there is theirs."""
    drawn = EntryEdit.objects.filter(key=places.STUDIO, change__by=By.FILER).exclude(after="")
    texts = {
        text
        for text, session in drawn.values_list("after", "change__session")
        if session in gone.sessions or _retells(gone, text)
    }
    gone.entries |= {(places.STUDIO, text) for text in texts}
    take_out(gone, [entry for entry in reading.read(places.STUDIO).entries if entry.text in texts])


def _take_learned_rules(persona: Persona, gone: Purge) -> None:
    """The same sentence, once said to a persona, may have become its rule too."""
    learned = EntryEdit.objects.filter(key=persona.key, change__by=By.FILER).values_list("after", flat=True)
    copies = {text for text in learned if gone.reaches(None) and gone.words.are_in(text)}
    take_out(gone, [entry for entry in reading.read(persona.key).entries if entry.text in copies])


def _take_summary(persona: Persona, gone: Purge) -> None:
    """A model condenses the whole summary each time, so any line of its own since may retell the run.

    Those go, and the conversations that are kept get their lines back.
    """
    edits = EntryEdit.objects.filter(key=persona.key, section=SUMMARY, change__by=By.FILER).order_by(
        "change", "pk"
    )
    tainted: set[str] = set()
    # The lines that tainted ones took the place of, and the sessions that tainted ones told of.
    displaced, retold = [], []
    for before, after, session in edits.values_list("before", "after", "change__session"):
        is_own = session in gone.sessions or _retells(gone, after)
        if after and (is_own or (tainted and not is_plain_line(after))):
            tainted.add(after)
            retold.append(session)
        if before and (tainted or is_own):
            displaced.append(before)
    if not tainted:
        return
    gone.entries |= {(persona.key, text) for text in tainted}
    take_out(gone, [entry for entry in persona.parts[SUMMARY] if entry.text in tainted])
    if clean := [line for line in displaced if line not in tainted]:
        roll_summary(persona.name, clean, "", condensed=[])
    _summarise_kept_runs(persona, gone, retold, tainted)


def _summarise_kept_runs(persona: Persona, gone: Purge, retold: list[str], tainted: set[str]) -> None:
    """A plain line for each conversation that stays, but whose line went with the tainted ones."""
    recent = Casting.objects.filter(persona=persona.name).values_list("session", flat=True)
    for session in dict.fromkeys([*retold, *recent]):
        for turn in [] if session in gone.sessions else turns_of(session)[-1:]:
            line = line_for(turn)
            is_owed = session in retold or line in tainted
            if is_owed and not gone.words.are_in(turn.human) and not _retells(gone, line):
                gone.entries.discard((persona.key, line))
                roll_summary(persona.name, [line], session, condensed=[])
