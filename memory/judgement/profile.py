"""Reads the lines of USER.md and AGENT.md out of a sentence."""

import re

from memory.judgement.words import either


def _find(*patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(pattern, re.IGNORECASE) for pattern in patterns]


_END = r"(?=\s*(?:[,;.!?(]|$| - | and | but | so ))"
_WHO = either("my, (?:the )?user's")
_PERSON = {
    "Name": _find(
        rf"(?:{_WHO} name is|call me|^name:) (.+?){_END}", rf"\bI(?:'m| am) ((?-i:[A-Z][a-z]+)){_END}"
    ),
    "Work": _find(
        rf"(?:\bI'm|\bI am|\buser is|works? as|^work:|^I'm \w+,) (?:an? |(?<=: ))(.+?)(?:{_END}|(?= in ))"
    ),
    "Languages": _find(r"(?:\b(?:I|user) (?:also )?speaks?|^languages:) (.+?)(?=[.;!]|$)"),
    "Location": _find(rf"(?:\b(?:I|user) lives? in|(?:I'm|I am|user is) based in|^location:) (.+?){_END}"),
}
_ASSISTANT = {
    "Name": _find(rf"(?:call yourself|your name is) (.+?)(?:{_END}| from now on)"),
    "Mission": _find(r"your mission is (.+?)(?=[.;!]|$)"),
    "Tone": _find(r"\bbe ((?:more|less) (?:formal|casual|friendly|direct))"),
}


def _read(text: str, table: dict[str, list[re.Pattern[str]]]) -> dict[str, str]:
    return {
        label: found[1] for label, rules in table.items() for rule in rules if (found := rule.search(text))
    }


def profile_values(text: str) -> dict[str, str]:
    """The person's Name, Work, Languages and Location, as far as the text gives them."""
    return _read(text, _PERSON)


def assistant_values(text: str) -> dict[str, str]:
    """The assistant's Name, Mission and Tone, as far as the text sets them."""
    return _read(text, _ASSISTANT)


def updated_value(label: str, known: str, text: str) -> str:
    """What a USER.md line says after `text`, given what it says now: "I also speak French" adds."""
    value = profile_values(text)[label]
    return f"{known}, {value}" if known and label == "Languages" and value not in known else value
