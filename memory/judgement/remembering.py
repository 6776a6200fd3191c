"""The ways in which a person asks for something to be remembered or written down."""

from core.text.prose import clauses
from core.text.words import phrases, tokens
from memory.judgement.cues import cues
from memory.judgement.forms import is_a_statement
from memory.judgement.judge import judge
from memory.judgement.openers import bare, is_outright, says_remember

# The chance from which a sentence asks to remember what is said elsewhere.
POINTER_ABOVE = 0.6

_ASKS_TO_REMEMBER = phrases("""
    remember, memori[sz]e, (?:your|to) memory, (?:note|write|jot) (?:that|this|it), make a note, merk dir,
    recuerda, retiens, lembre, запомни, 记住
""")
_PUTS_INTO = phrases("(?:add|put|write|save|note|store|record|mention|keep)\\b.{0,60}? (?:to|in|into|down)")
_KEEPS_IT = phrases(r"""
    (?:save|keep) (?:that|this|it) for (?:later|next time), don'?t forget (?:that|this|it)\W*$,
    worth remembering
""")
_NAMES_WHAT_TO_KEEP = phrases(
    "(?:store|record|save|note) (?:this|that) (?:decision|rule|preference|convention)(?: somewhere)?$"
)


def asks_to_remember(sentence: str) -> bool:
    is_meant = is_outright(sentence) or judge(sentence).keep >= POINTER_ABOVE
    return (is_meant and bool(_ASKS_TO_REMEMBER.search(sentence))) or asks_to_keep_it(sentence)


def asks_to_keep_it(sentence: str) -> bool:
    return bool(_KEEPS_IT.search(sentence) or _NAMES_WHAT_TO_KEEP.match(bare(sentence)))


def told_to_remember(sentence: str) -> str:
    """What follows its "remember", if that is a statement of its own."""
    opening = next(filter(says_remember, clauses(sentence)), "")
    told = bare(sentence[sentence.index(opening) :]) if opening else ""
    if not (is_outright(opening) or is_a_statement(told)):
        return ""
    return told if len(tokens(told)) >= 3 and "once" not in cues(told) and sentence[-1] != ":" else ""


def asks_to_write_down(sentence: str) -> bool:
    """ "Add this to CLAUDE.md" and "remember that", but not "update CLAUDE.md"."""
    names_a_notebook = "notebook" in cues(sentence) and bool(_PUTS_INTO.search(sentence))
    return names_a_notebook or asks_to_remember(sentence)
