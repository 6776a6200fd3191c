"""The sentences of a reply that say what was wrong, what was chosen and why."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from core.text.prose import SENTENCE_END
from core.text.redaction import redact
from core.text.words import phrases, terms

# Only the end of a very long reply is read, which is where it concludes.
READ_CHARACTERS = 8000
LONGEST_COMMAND = 160

CAUSE = phrases("""
    root cause, cause:, problem:, caused by, culprit, due to, turns? out, turned out, found it,
    (?:the|real|actual|underlying) (?:problem|issue|bug|cause|reason|trouble)(?: here)? (?:is|was),
    (?:fail|break|broke|crash|happen)\\w* (?:because|when),
    (?:was|were) (?:never|not|being|missing|\\w+ing), (?:wasn|weren|didn)['’]t, the fix, fix:,
    fixed (?:by|it|this), to fix, work-?around, solution
""")
CHOICE = phrases("""
    decid(?:e|ed|ing), decision, (?:went|go|going) with, chose, settled? on, agreed,
    stick(?:ing)? (?:with|to), switch(?:ed)?(?: \\S+){0,4} to, replaced, dropped, reverted, back to,
    is gone, (?:moved|changed)(?: \\S+){1,6} to, instead, rather than, no longer, any ?more,
    (?:is|are|we) now, (?<=\\w )now (?!let|I\\b|the\\b|that\\b)\\w+, from now on,
    (?:let['’]s|we['’]ll|we will) (?:use|keep), we(?:['’]re| are) (?:on|using), ruled? (?:it )?out
""")
REASON = phrases("""
    because, since(?! (?:the )?last), so that, (?<=,) so, so (?:it|they|the|we|no|nothing|a), that way,
    otherwise, (?:which|that|this) (?:means|keeps|lets|makes|avoids|prevents|ensures|stops), avoids?,
    prevents?
""")
_NARRATION = re.compile(
    r"(?i)(?:(?:ok(?:ay)?|now|next|first|good|great|perfect)\W+)*(?:let me|let['’]s (?:check|look|see|run)"
    r"|i(?:['’]ll| will| need to) (?:now |also |first )?(?:check|look|read|run|start|search|verify|explore)"
    r"|(?:now )?i (?:also )?need to)"
)
_STATUS = phrases("""
    ^\\W*(?:done|perfect|great|good|got it|you['’]re (?:\\w+ )?right|sure|glad|understood)\\b.{0,20}$,
    (?:tests?|build|lint\\w*|checks?|CI)(?: \\w+){0,2} (?:pass\\w*|green|clean|succe\\w+),
    ^(?:committed|pushed|published|merged|(?:still )?waiting|standing by),
    PR (?:#\\d+ )?(?:created|is ready), working tree, in parallel, go ahead, want me to, would you like,
    shall I, let me know, ^(?:now )?I (?:now )?(?:have|understand)
""")
_FENCED = re.compile(r"^[ \t]*```.*\n((?:.*\n)*?)[ \t]*(?:```|\Z)", re.MULTILINE)
_MARKUP = re.compile(r"^\s*(?:#+|>|[-*+•]|\d+[.)])\s+|\*\*")
_DECORATION = re.compile(r"\W*$|.*──")
_TABLE_HEADING = re.compile(r"^\|.*\n\|[-:| ]+\n", re.MULTILINE)


@dataclass(frozen=True)
class Passage:
    text: str

    @cached_property
    def terms(self) -> frozenset[str]:
        return terms_of(self.text)

    @cached_property
    def is_status(self) -> bool:
        """It says how the work is going, or asks something."""
        return self.text.endswith("?") or bool(_STATUS.search(self.text))

    @cached_property
    def settles(self) -> int:
        """How many of a cause, a choice and a reason it gives, the cause counting double."""
        if self.is_status:
            return 0
        return sum(worth for cue, worth in ((CAUSE, 2), (CHOICE, 1), (REASON, 1)) if cue.search(self.text))


def terms_of(text: str) -> frozenset[str]:
    """With paths and identifiers in their parts, which is how people speak of them."""
    return frozenset(term for term in terms(re.sub(r"[./:@_]", " ", text)) if len(term) > 2)


def passages(reply: str) -> list[Passage]:
    """Masked, and without long code and the agent's talk of what it is about to do."""
    found = (part.strip() for line in _lines(reply) for part in SENTENCE_END.split(line))
    return [Passage(part) for part in found if len(part) > 2 and not _NARRATION.match(part)]


def _lines(reply: str) -> Iterator[str]:
    """A heading or a lead-in joins the line that it introduces."""
    text = _TABLE_HEADING.sub("", _FENCED.sub(_if_short, redact(reply) + "\n"))
    if len(text) > READ_CHARACTERS:
        text = text[-READ_CHARACTERS:].partition("\n")[2] or text[-READ_CHARACTERS:]
    lead = ""
    for written in text.splitlines():
        line = " ".join(_MARKUP.sub("", written).split())
        if _DECORATION.match(line):
            continue
        if line.startswith("|"):
            line = line.strip("| ").replace(" | ", ": ", 1).replace(" | ", ", ") + ";"
        if written.startswith("#") or (line.endswith(":") and not _NARRATION.search(line)):
            if len(lead) > 60:
                yield lead
            lead = line.rstrip(":") + ": "
        else:
            yield lead + line
            lead = ""


def _if_short(block: re.Match[str]) -> str:
    code = "; ".join(filter(None, map(str.strip, block[1].splitlines())))
    return f"`{code}`\n" if 0 < len(code) <= LONGEST_COMMAND and block[1].count("\n") <= 6 else "\n"


def gist(found: list[Passage], about: Collection[str], room: int) -> str:
    """All of a short reply. Of a long one, what settles most and bears on the subject, in its own order."""

    found = (
        list(dict.fromkeys(each for each in found if not _STATUS.search(each.text) or len(each.terms) > 8))
        or found
    )

    def worth(place: int) -> float:
        passage = found[place]
        bearing = min(len(passage.terms.intersection(about)), 4)
        return passage.settles * (1 + bearing / 2) + bearing / 2 + place / len(found) - 2 * passage.is_status

    chosen = set(range(len(found)))
    if size_of(passage.text for passage in found) > room:
        ranked = sorted(chosen, key=worth, reverse=True)
        # What follows a cause is usually what was done about it.
        ranked.insert(1, min(ranked[0] + 1, len(found) - 1))
        chosen, left = set(), room
        for place in dict.fromkeys(ranked[:8]):
            if (size := len(found[place].text.encode()) + 3) <= left or not chosen:
                chosen.add(place)
                left -= size
    gaps = (
        "… " * (at > 0 and at - 1 not in chosen and at != min(chosen)) + found[at].text
        for at in sorted(chosen)
    )
    return cut(" ".join(gaps), room)


def cut(text: str, room: int) -> str:
    """One masked line of at most so many bytes, ending at a word."""
    line = " ".join(redact(text).split()).encode(errors="replace")
    if len(line) <= room:
        return line.decode()
    kept = line[: max(room - len("…".encode()), 0)].decode(errors="ignore")
    return (kept.rpartition(" ")[0] if " " in kept[-30:] else kept) + "…"


def size_of(lines: Iterable[str]) -> int:
    return sum(len(line.encode()) + 1 for line in lines)
