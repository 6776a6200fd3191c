"""Entries that were true for a moment, or that Naseem should never have filed."""

from core.text.words import phrases
from memory.judgement.cues import cues, has_cue
from memory.judgement.forms import has_the_form_of_a_rule
from memory.judgement.judge import judge
from memory.judgement.scope import why_dropped
from memory.models import EntryEdit, Note
from memory.tidy.signs import LONGEST, reads_as

MAY_LAST_ABOVE = 0.3
_SIGNS = ("passing", "progress", "failure", "chatter")
# A routine, a rule or a remedy outlasts the incident that it mentions.
_OUTLASTS = {"habit", "standing", "decision", "contrast"}
_PERMITS = phrases("(?<!i )(?:cannot|may not|may only|can only)")


def why_one_off(text: str, thorough: bool) -> str:
    """Empty for an entry that may last."""
    has_a_sign = len(text) <= LONGEST and any(has_cue(text, sign) for sign in _SIGNS)
    if not reads_as(text, "drop", sign=has_a_sign, thorough=thorough):
        return ""
    if (
        judge(text).lasting > MAY_LAST_ABOVE
        or has_the_form_of_a_rule(text)
        or _PERMITS.search(text)
        or _OUTLASTS.intersection(cues(text))
    ):
        return ""
    return f"It reads as {why_dropped(text)}."


def filed_in_error() -> set[str]:
    """The words of entries that were picked out of a prompt, and that the judge would now pass over."""
    junk = Note.objects.filter(heard=Note.Heard.STATEMENT, chance=0).values("change")
    return set(EntryEdit.objects.filter(change__in=junk).values_list("after", flat=True))
