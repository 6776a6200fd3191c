"""The sentences and clauses that a person typed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from core.text.authorship import own_lines
from core.text.words import either, phrases
from core.text.wrapping import BULLET

# People type before and after what they paste, so the middle of a huge prompt is not read.
EDGE_CHARACTERS = 6000
LONGEST_SENTENCE = 500

_QUOTED = re.compile(
    r"\"[^\"]{1,1500}\"|“[^”]{1,1500}”|«[^»]{1,1500}»|「[^」]{1,500}」"
    r"|(?<!\w)'(?:[^'\n]|(?<=\w)'(?=\w)){1,400}'(?!\w)"
)
# Abbreviations, and German ordinals such as "am 15.".
_GOES_ON_AFTER = r"etc|e\.g|i\.e|vs|[DM]r|Ms|Mrs|St|approx|ca|incl|excl|z\.B|bzw|am \d|am \d\d"
SENTENCE_END = re.compile(
    r"(?<=[.!?؟])" + "".join(rf"(?<!\b{each}\.)" for each in _GOES_ON_AFTER.split("|")) + r"\s+|(?<=[。！？])"
)
QUOTATION = "“…”"


@dataclass(frozen=True)
class Sentence:
    text: str
    # The sentences of one line or list item share this number.
    line: int
    # For a list item, the line that leads into its list.
    lead_in: str = ""


def sentences(prompt: str) -> list[str]:
    """Code, logs and pastes are left out; a long quotation is reduced to `QUOTATION`."""
    return [sentence.text for sentence in typed_sentences(prompt)]


def typed_sentences(prompt: str) -> Iterator[Sentence]:
    text = _edges(prompt.replace("\r\n", "\n").replace("\xa0", " ").lstrip("\ufeff"))
    # In a terminal, a backslash before Enter starts a new line without sending the prompt.
    text = text.replace("\\\n", "\n")
    text = _QUOTED.sub(lambda found: found[0] if _is_term(found[0]) else QUOTATION, text)
    lead_in, leads_from = "", 0
    for number, line in enumerate(own_lines(text)):
        parts = [part.strip() for part in SENTENCE_END.split(BULLET.sub("", line))]
        parts = [part for part in parts if 1 < len(part) <= LONGEST_SENTENCE]
        # People also type a list with no bullets, straight under its colon.
        is_item = bool(BULLET.match(line) or (lead_in.endswith(":") and parts and number == leads_from))
        leads_from = number + 1 if parts else 0
        yield from (Sentence(part, number, lead_in * is_item) for part in parts)
        if parts and not is_item:
            lead_in = parts[-1]


def _edges(text: str) -> str:
    if len(text) <= 2 * EDGE_CHARACTERS:
        return text
    # Each cut falls at a line or sentence end, so that no half sentence is taken for a whole one.
    head = re.match(r"(?s).*[\n.]", text[:EDGE_CHARACTERS])
    tail = re.search(r"(?s)(?:\n|\. )(.*)", text[-EDGE_CHARACTERS:])
    return f"{head[0] if head else ''}\n{tail[1] if tail else ''}"


def _is_term(quoted: str) -> bool:
    return len(quoted.split()) <= 3 and not re.search(r"(?i)\b(?:I|my|we|our|always|never)\b", quoted)


_NEW_CLAUSE = (
    "I, I'm, im, I've, we, we're, we've, my, our, please, pls, remember, from now, going forward, can you"
)
_AFTER_CONJUNCTION = either(
    f"{_NEW_CLAUSE}, could you, always, never, don't, note, keep in, for future, in future, in general"
)
_AFTER_COMMA = either(f"""
    {_NEW_CLAUSE}, could you, so, but, then, as, and (?:the|it|then|make|add|fix|use), it, it's, that's,
    they, how, what, what'?s, why, keep in mind, así que, donc, also
""")
_AFTER_SO = either("""
    the, it, use, make, add, fix, give, keep, write, change, update, go, no, avoid, skip, put, just,
    let's, excuse, you, drop, remove, delete
""")
_REASON = either("because, since, cause, cuz, given that, seeing as, btw, by the way, fyi, porque, weil")
_JOINT = re.compile(
    r"\s*(?:[;；，—]|\s(?:--?|–)\s|\s\(|(?<!\()\)(?=[\s,])|:\s|\.\.+\s)\s*"
    rf"|,?\s+(?={_REASON}\s|(?:and|but|so) (?:also )?{_AFTER_CONJUNCTION}\b|so {_AFTER_SO}\b)"
    rf"|,\s*(?={_AFTER_COMMA}\b|(?:the|this|all|every) (?:\w+ ){{1,3}}(?:is|are|has|uses|runs|lives|must)\b)",
    re.IGNORECASE,
)
_VERBATIM = re.compile(r'`[^`]*`|"[^"]*"')
_QUESTION = re.compile(
    r"(?i)[?？؟]\W*$|^(?:(?:and|but|so|also) )?(?:¿"
    r"|(?:why|how|what|which|where|who|when)(?:'s| is| are| do| does| did| would| should| can| about| if)\b"
    r"|(?:remind me|tell me|any idea|do you know|i forg[eo]t) (?:why|which|what|where|how|who|if|whether)\b"
    r"|(?:what|which|how many|how much)(?: \w+){1,3} (?:do|does|did|should|are|is) (?:we|i|you|it)\b"
    r"|(?:qué|cuál|cuáles|cómo|dónde|cuándo|cuánt\w+|por qué|que \w+ (?:\w+ ){0,2}\w+mos|cual|donde|pourquoi"
    r"|est-ce|quel(?:le)?s?|warum|wieso|welche\w?|qual|почему|как[аои]\w+)\b"
    r"|(?:do|does|did|should|shall|is|are|would|can|could) (?:we|i|it|this|that|there)\b)"
)
_SUPPOSED = phrases("""
    what if, suppose, supposing, imagine, pretend, hypothetical\\w*, let's say, say that,
    if (?:we|i) (?:were|had|used|ever|switched|moved), role.?play, maybe, perhaps, might, i wonder,
    (?:thinking|thought) (?:of|about), considering, not sure (?:if|whether),
    (?<!I )(?<!you )(?:says|said|claims|wrote|suggests|insists|thinks|believes|reckons|told me),
    (?:docs|they|people) say, I (?:read|heard) (?:that|somewhere), is it true
""")


def clauses(sentence: str) -> list[str]:
    """The stretches of a sentence that could each be a sentence."""
    return [sentence[start:end] for start, end in clause_spans(sentence)]


def clause_spans(sentence: str) -> list[tuple[int, int]]:
    masked = _VERBATIM.sub(lambda found: "_" * len(found[0]), sentence)
    edges = [0, *(edge for joint in _JOINT.finditer(masked) for edge in joint.span()), len(sentence)]
    spans = zip(edges[::2], edges[1::2], strict=True)
    return [(start, end) for start, end in spans if sentence[start:end].strip(" .,!")]


def is_supposed(text: str) -> bool:
    return bool(_SUPPOSED.search(text))


def is_asserted(clause: str) -> bool:
    """False for a question, a supposition, or someone else's words."""
    return not (_QUESTION.search(clause) or is_supposed(clause) or QUOTATION in clause)


def as_sentence(text: str) -> str:
    text = re.sub(
        r"(?<!\S)i(?=['’]| (?:am|use|have|do|don't|like|want|prefer|work|live|ask|say|need|can)\b)", "I", text
    )
    unclosed = text.count("(") - text.count(")")
    text = text.removesuffix(")") if unclosed < 0 else text + ")" * unclosed
    if re.match(r"[^\W\d_]+(?:['’]\w+)?[ ,:]", text) and text.split()[0].islower():
        text = text[0].upper() + text[1:]
    return text + ("。" if re.search("[\u3040-\u9fff]$", text) else ".")
