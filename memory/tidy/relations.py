"""How one filed entry stands to another."""

from core.text.words import fold
from memory.judgement.difference import Difference
from memory.judgement.facts import CHANGE, QUANTITIES
from memory.judgement.relation import compare
from memory.profiles import PROFILES
from memory.store import places
from memory.store.entries import Entry
from memory.tidy import lesson_rules

# The lines of a profile that hold one value.
_SINGLE_LABELS = ("Name", "Location", "Mission", "Tone")


def relation_of(new: Entry, old: Entry, dated: bool) -> str:
    """One of "same", "replaces", "replaced" (by the old one), or else they stay apart."""
    if profile_line(new) or profile_line(old):
        return "replaces" if profile_line(new) == profile_line(old) else "distinct"
    if is_lesson(new) and lesson_rules.oppose(new.text, old.text):
        return "replaces"
    difference = Difference(new.text, old.text)
    if difference.names_only_the_old_value:
        return "replaces"
    if _can_both_hold(difference):
        return "distinct"
    relation: str = compare(new.text, old.text, by_meaning=False)
    only_values_differ = difference.conflicts and not (difference.added or difference.lost)
    if relation == "replaces" or (
        relation == "unsure" and (only_values_differ or difference.announces_change)
    ):
        return _which_gives_way(new, old, difference, dated)
    adds_detail = relation == "distinct" and not any(word.in_subject for word in difference.added)
    return "same" if adds_detail and compare(old.text, new.text, by_meaning=False) == "same" else relation


def _which_gives_way(new: Entry, old: Entry, difference: Difference, dated: bool) -> str:
    # One situation can call for many lessons, so another name in one is no contradiction.
    if is_lesson(new) and not _reverses(difference):
        return "distinct"
    # With no dates to go by, "now" says more than a place in the file.
    is_backwards = not dated and CHANGE.search(fold(old.text)) and not difference.announces_change
    return "replaced" if is_backwards else "replaces"


def profile_line(entry: Entry) -> tuple[str, str] | None:
    labelled = entry.labelled if entry.key in PROFILES else None
    return (entry.key, labelled[0]) if labelled and labelled[0] in _SINGLE_LABELS else None


def _can_both_hold(it: Difference) -> bool:
    """Stricter than filing: nobody has just said that the old entry is wrong."""
    if it.other_subject or it.other_modifier or (it.narrowed and not it.lost):
        return True
    if it.widened and it.conflicts:
        return True
    if it.clashes and not (it.announces_change or it.gives_up) and _are_other_things(it):
        return True
    # "Makefiles are indented with tabs" beside "Indent with tabs".
    return any(
        any(word.in_subject for word in extra) and not any(word.in_subject for word in other)
        for extra, other in ((it.added, it.old.words), (it.lost, it.new.words))
    ) and not (it.conflicts or it.announces_change)


def _are_other_things(it: Difference) -> bool:
    """The values that differ are what each sentence is about, or what each of two rules applies to."""
    if it.clashes == {"mixed"} and (it.added or it.lost or len(it.added_values) != len(it.lost_values)):
        return True
    exact = [word for word in it.added_values if word.kind in ("identifier", "number")]
    if any(word.in_subject or word is it.new.words[0] for word in exact):
        return True
    is_rule = not any(word.in_subject for word in it.new.words)
    both_forbid = it.new.denied and it.old.denied
    return bool((is_rule and "identifier" in it.clashes) or (both_forbid and it.clashes - QUANTITIES))


def _reverses(it: Difference) -> bool:
    return bool(it.gives_up or it.clashes & QUANTITIES or (it.flipped and not (it.added or it.lost)))


def is_lesson(entry: Entry) -> bool:
    return places.file_name(entry.key) == places.LESSONS
