"""Reads the lines of USER.md and AGENT.md out of a sentence."""

import re
from functools import cache

from core.text.words import either, terms
from memory.judgement.facts import read_words
from memory.judgement.lexicon import lexicon

READ_CHARACTERS = 600
_TIME_ZONE = re.compile(r"\btime(?: ?zone)?\b|\b(?:UTC|GMT|[A-Z]{1,2}[SDE]T)\b|\w/\w")
_ADDS = re.compile(
    r"(?i)\b(?:also|too|as well|learning|learned|picked up|también|aussi|auch|também|anche|также)\b|也"
)
_SETS_ALL = re.compile(r"(?i)\bonly\b|^languages?:")
_NO_LONGER = re.compile(
    r"(?i)(?:n't|\bnot|\bno longer|\bno|\bnever)(?: \w+ly)? (?:speaks? |know |any )*(\w+)"
)


@cache
def _rules(subject: str, spoken: bool) -> dict[str, list[re.Pattern[str]]]:
    listed = lexicon("profile")
    parts = listed["parts"] | (listed["parts-when-spoken"] if spoken else {})

    def expand(rule: str) -> str:
        return re.sub(r"<([A-Z]+)>", lambda part: expand(either(parts[part[1]])), rule)

    return {
        label: [re.compile(expand(rule), re.IGNORECASE) for rule in rules]
        for label, rules in listed[subject].items()
    }


def _read(subject: str, text: str, spoken: bool = False) -> dict[str, str]:
    text = " ".join(text[:READ_CHARACTERS].replace("’", "'").split())
    values = {}
    for label, rules in _rules(subject, spoken).items():
        if found := next(filter(None, (rule.search(text) for rule in rules)), None):
            value = found[1].strip(" \"'“”*`")
            values[label] = value.title() if label in ("Name", "Location") and value.islower() else value
    return values


def profile_values(text: str) -> dict[str, str]:
    """The person's Name, Work, Languages and Location, as far as the text gives them."""
    values = _read("person", text)
    if "Languages" in values and not re.search(
        r"(?i)^languages?:|\b(?:habl|parl|spr[ei]|fal[oa])|говор|تحدث", text
    ):
        # "Speaks up in meetings" and "reads on a Kobo" name no language.
        values["Languages"] = ", ".join(_tongues(text))
        values = {label: value for label, value in values.items() if value}
    for label in ("Name", "Location"):
        # "I moved to Neovim" and "I'm French" have the shape, but name a tool and a tongue.
        word = next(iter(read_words(values.get(label, ""))), None)
        if word and word.kind not in (None, "name", "identifier") and not _is_explicit(text):
            del values[label]
    return values


def assistant_values(text: str) -> dict[str, str]:
    """The assistant's Name, Mission and Tone, as far as the text sets them."""
    return _read("assistant", text)


def updated_value(label: str, known: str, text: str) -> str:
    """What a line of USER.md says after `text`, given what it says now.

    A new value replaces the old, unless it is only a part of the line: one more language, a time zone
    beside a town, an employer beside a trade, a first name that the full name already holds.
    """
    value = profile_values(text)[label]
    if not known:
        return value
    if label == "Languages":
        return _languages(known, value, text)
    if re.search(rf"(?<!\w){re.escape(value)}(?!\w)", known, re.IGNORECASE) and label != "Work":
        return known
    if (
        label == "Location"
        and _TIME_ZONE.search(value)
        and not _TIME_ZONE.search(place := known.partition(" (")[0])
    ):
        return f"{place} ({value})"
    if label == "Work":
        trade = re.split(r"(?:^| )(?:at|for) ", known)[0]
        if value.startswith(("at ", "for ")):
            return value if " as " in value else f"{trade} {value}".strip()
        if value.casefold() == trade.casefold():
            return known
        if _ADDS.search(text):
            return f"{known}; {value}"
    return value


def beyond_values(text: str, values: dict[str, str]) -> list[str]:
    """The parts of a sentence that its profile values leave unsaid."""
    held = set(terms(" ".join(values.values())))
    parts = (part.strip(" .") for part in re.split(r"[.;]\s|,? and (?=\w+ \w)|, (?=I )", text))
    return [part for part in parts if len(terms(part)) > 1 and held.isdisjoint(terms(part))]


def speaks_of_themselves(text: str) -> bool:
    """Whether the person's own sentence gives a line of their profile."""
    # The second set of rules takes long to compile, and most sentences never need it.
    return bool(
        (values := profile_values(text)) and values.keys() & _read("person", text, spoken=True).keys()
    )


def _is_explicit(text: str) -> bool:
    return bool(re.search(r"(?i)\b(?:name|call(?:ed)?|lives?|living|based|location)\b", text))


def _tongues(text: str) -> list[str]:
    denied = {name.lower() for name in _NO_LONGER.findall(text)}
    found = (word.term for word in read_words(text.title()) if word.kind == "tongue")
    return [name.title() for name in dict.fromkeys(found) if name not in denied]


def _languages(known: str, value: str, text: str) -> str:
    before, named = (re.split(r",\s*(?:and )?| and ", listed) for listed in (known, value))
    # One language is a remark about that language; a list without "also" is the whole list.
    if _SETS_ALL.search(text) or (len(named) > 1 and not _ADDS.search(text)):
        return value
    return ", ".join(before + [name for name in named if name.casefold() not in known.casefold()])
