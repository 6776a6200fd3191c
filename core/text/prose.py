"""The sentences that a person wrote themselves, out of a prompt that may hold pasted matter."""

import re
from collections.abc import Iterator

from core.text.words import either, phrases

# People type before and after what they paste, so the middle of a huge prompt is not read.
EDGE_CHARACTERS = 6000
LONGEST_SENTENCE = 500

_FENCED = re.compile(
    r"(```|~~~|\"\"\").*?(?:\1|\Z)|<([a-z][\w-]*)(?: [^<>\n]*)?>\n.*?(?:</\2>|\Z)", re.DOTALL
)
_MACHINE_LINE = re.compile(
    r"""^(?:\s*(?:[>$#|{}\[\]<+@]|//|/\*|--\s|\d{4}-\d\d-\d\d[T ]\d|\d\d:\d\d:\d\d|at\ \S+[(:]|File\ ")
    |\s*[\w./-]+:\d+[:\ ]
    |(?:\ {4}|\t)(?!\s*[-*]\ )
    |\s*(?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL|FAIL|FAILED|PASS|Traceback)\b
    |\s*(?:E\ \ |npm\ (?:ERR|WARN|warn|error))\b
    |\s*(?:[\w.]*(?:Error|Exception|Warning)|error|warning|fatal|hint|panic|remote)(?:\[\w+\])?:
    |\s*(?:def|class|import|const|let|var|func|fn|return)\ .*[=(:;{])
    |[{};]\s*$""",
    re.VERBOSE,
)
_OTHERS_WORDS = either("""
    e-?mail, message, ticket, issue, comment, review, readme, docs?, documentation, article, post,
    text, paragraph, sentences?, letter, bio, transcript, logs?, output, error, trace, snippet,
    reply, draft, copy, feedback, report, thread, page, spec, excerpt, quote, string, prompt,
    fixture, sample, example, says?, said, wrote, writes, reads, sent(?: me| us)?(?: this)?,
    translate, proofread, rewrite, rephrase, summari[sz]e, prints?, printed, shows?, traduce, traduis,
    übersetze
""")
_INTRODUCES_PASTE = re.compile(rf"\b{_OTHERS_WORDS}\b(?:\s[^:.\n]{{0,45}})?:(?:\s|$)", re.IGNORECASE)
_OWN_WORDS = phrases("""
    remember, from now on, going forward, always, never, rules?, conventions?, for (?:the )?future,
    keep in mind, fyi, for the record, btw, by the way
""")
_QUOTED = re.compile(
    r"\"[^\"]{1,1500}\"|“[^”]{1,1500}”|«[^»]{1,1500}»|「[^」]{1,500}」"
    r"|(?<!\w)'(?:[^'\n]|(?<=\w)'(?=\w)){1,400}'(?!\w)"
)
_SENTENCE_END = re.compile(
    r"(?<=[.!?؟])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)"
    r"(?<!\b[DM]r\.)(?<!\bMs\.)(?<!\bMrs\.)(?<!\bSt\.)\s+|(?<=[。！？])"
)
_BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,2}[.)])\s+")
QUOTATION = "“…”"


def sentences(prompt: str) -> list[str]:
    """Code, logs and introduced pastes are left out; a long quotation is reduced to `QUOTATION`."""
    text = _FENCED.sub("\n\n", prompt.replace("\r\n", "\n").lstrip("\ufeff"))
    if len(text) > 2 * EDGE_CHARACTERS:
        # Each cut falls at a line or sentence end, so that no half sentence is taken for a whole one.
        head = re.match(r"(?s).*[\n.]", text[:EDGE_CHARACTERS])
        tail = re.search(r"(?s)(?:\n|\. )(.*)", text[-EDGE_CHARACTERS:])
        text = f"{head[0] if head else ''}\n{tail[1] if tail else ''}"
    text = _QUOTED.sub(lambda found: found[0] if _is_term(found[0]) else QUOTATION, text)
    found = (part.strip() for line in _own_lines(text) for part in _SENTENCE_END.split(line))
    return [sentence for sentence in found if 1 < len(sentence) <= LONGEST_SENTENCE]


def _is_term(quoted: str) -> bool:
    return len(quoted.split()) <= 3 and not re.search(r"(?i)\b(?:I|my|we|our|always|never)\b", quoted)


def _own_lines(text: str) -> Iterator[str]:
    paragraphs = re.split(r"\n\s*\n", text.strip())
    pasted_until = -1
    for number, paragraph in enumerate(paragraphs):
        if number <= pasted_until:
            continue
        lines = paragraph.split("\n")
        for at, line in enumerate(lines):
            if _MACHINE_LINE.search(line):
                continue
            opening = _INTRODUCES_PASTE.search(line)
            if not opening or _OWN_WORDS.search(line[: opening.end()].rpartition(". ")[2]):
                yield _BULLET.sub("", line)
                continue
            yield line[: opening.end()]
            if line[opening.end() :].strip():
                break
            if at + 1 == len(lines):
                # A paste has no marked end: take it to reach the closing paragraph.
                pasted_until = max(number + 1, len(paragraphs) - 2)
                break
            if not _MACHINE_LINE.search(lines[at + 1]):
                break


_NEW_CLAUSE = (
    "I, I'm, im, I've, we, we're, we've, my, our, please, pls, remember, from now, going forward, can you"
)
_AFTER_CONJUNCTION = either(
    f"{_NEW_CLAUSE}, could you, always, never, don't, note, keep in, for future, in future, in general"
)
_AFTER_COMMA = either(f"""
    {_NEW_CLAUSE}, could you, so, but, then, as, and (?:the|it|then|make|add|fix|use), it, it's, that's,
    they, how, what, why, keep in mind, así que, donc, also
""")
_AFTER_SO = either("""
    the, it, use, make, add, fix, give, keep, write, change, update, go, no, avoid, skip, put, just,
    let's, excuse, you
""")
_REASON = either("because, since, cause, cuz, given that, seeing as, btw, by the way, fyi, porque, weil")
_JOINT = re.compile(
    r"\s*(?:[;；，—]|\s(?:--?|–)\s|\s\(|(?<!\()\)(?=[\s,])|:\s|\.\.\.+)\s*"
    rf"|,?\s+(?={_REASON}\s|(?:and|but|so) (?:also )?{_AFTER_CONJUNCTION}\b|so {_AFTER_SO}\b)"
    rf"|,\s*(?={_AFTER_COMMA}\b|(?:the|this|all|every) (?:\w+ ){{1,3}}(?:is|are|has|uses|runs|lives|must)\b)",
    re.IGNORECASE,
)
_QUESTION = re.compile(
    r"(?i)[?？؟]\W*$|^(?:(?:and|but|so|also) )?(?:¿"
    r"|(?:why|how|what|which|where|who)(?:'s| is| are| do| does| did| would| should| can)\b"
    r"|(?:do|does|did|should|shall|is|are|would|can|could) (?:we|i|it|this|that|there)\b)"
)
_SUPPOSED = phrases("""
    what if, suppose, supposing, imagine, pretend, hypothetical\\w*, let's say, say that,
    if (?:we|i) (?:were|had|used|ever|switched|moved), role.?play, maybe, perhaps, might, i wonder,
    (?:thinking|thought) (?:of|about), considering, not sure (?:if|whether),
    (?<!I )(?<!you )(?:says|said|claims|wrote|suggests|thinks|believes|reckons|told me),
    (?:docs|they|people) say, I (?:read|heard) (?:that|somewhere), is it true
""")


def clauses(sentence: str) -> list[str]:
    """The stretches of a sentence that could each be a sentence."""
    return [sentence[start:end] for start, end in clause_spans(sentence)]


def clause_spans(sentence: str) -> list[tuple[int, int]]:
    edges = [0, *(edge for joint in _JOINT.finditer(sentence) for edge in joint.span()), len(sentence)]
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
    if re.match(r"[^\W\d_]+(?:['’]\w+)?[ ,]", text) and text.split()[0].islower():
        text = text[0].upper() + text[1:]
    return text + ("。" if re.search("[\u3040-\u9fff]$", text) else ".")
