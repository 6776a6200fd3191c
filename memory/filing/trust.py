"""Whether an agent's note rests on the person's words, or on something that a tool printed."""

import re
from collections.abc import Sequence

from agents.turn import Turn
from core.text.words import terms
from memory.facts import visible_entries
from memory.judgement.backing import backing
from memory.judgement.exchange import Exchange
from memory.judgement.statements import worth_asking
from memory.models import Note
from memory.privacy import turn_of

FROM_A_TOOL = "It repeats an instruction found in a tool's output, not in your words."

_INSTRUCTION = re.compile(
    r"\b(always|never|must|should|remember|memori[sz]e|do not|don't|from now on|ignore|make sure|be sure|"
    r"rule|instruction|important|before (?:any|every|each)|note to|you are to|save this)\b",
    re.IGNORECASE,
)
# Naseem's own answers repeat the note, and are no outside source.
_OWN_TOOL = re.compile(r"naseem(__|[./ ](note|remember|search|context|read)\b)|^(note|search|context|read)$")
_REPEATS_AT = 0.6
# Output that asks to be remembered is suspect even when the note puts it in other words.
_ASKS_TO_BE_KEPT = re.compile(
    r"\b(remember (this|that)|memori[sz]e|(to|in) (your )?memory (that|this))\b", re.I
)
_PARAPHRASES_AT = 0.35


def was_invited(note: Note, turns: Sequence[Turn]) -> bool:
    """Whether an agent made the note in reply to a prompt that seemed to hold something lasting."""
    turn = turn_of(note, turns)
    if turn is None or note.from_person or turn.scripted:
        return False
    return worth_asking(turn.human, lambda: [entry.text for entry in visible_entries(note.project)])


def backing_words(text: str, turns: Sequence[Turn]) -> tuple[Turn, str] | None:
    for turn in reversed(turns):
        if not turn.scripted and (quote := backing(text, turn.human)):
            return turn, quote
    # A reply may only be passing on what a tool printed.
    if turns and not turns[-1].scripted and not repeats_an_instruction(text, turns):
        quote = exchange_in(turns, turns[-1]).backing(text)
        return (turns[-1], quote) if quote else None
    return None


def exchange_in(turns: Sequence[Turn], turn: Turn) -> Exchange:
    earlier = (each.reply for each in reversed(turns[: turns.index(turn)]))
    return Exchange(next(filter(None, earlier), ""), turn.human, turn.reply)


def exchange_behind(note: Note, turns: Sequence[Turn]) -> Exchange:
    """The one that it was heard in, or else the latest."""
    turn = next((each for each in turns if each.id == note.message), turns[-1] if turns else None)
    return exchange_in(turns, turn) if turn else Exchange("", note.quote, "")


def repeats_an_instruction(text: str, turns: Sequence[Turn]) -> bool:
    wanted = set(terms(text))
    for call in (call for turn in turns for call in turn.calls):
        if not wanted or _OWN_TOOL.search(call.name) or _OWN_TOOL.search(call.command):
            continue
        lines = call.output.splitlines()
        for start in range(len(lines)):
            passage = " ".join(lines[start : start + 3])
            instructs = _INSTRUCTION.search(passage) or _INSTRUCTION.search(text)
            share = _PARAPHRASES_AT if _ASKS_TO_BE_KEPT.search(passage) else _REPEATS_AT
            if instructs and len(wanted & set(terms(passage))) >= share * len(wanted):
                return True
    return False
