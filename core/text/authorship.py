"""Which lines of a prompt the person typed, and which they pasted. When in doubt, a line is not theirs."""

import re
from collections.abc import Generator, Iterator

from core.text.words import either, phrases
from core.text.wrapping import unwrapped

_FENCED = re.compile(
    r"(```|~~~|\"\"\").*?(?:\1|\Z)|<([a-z][\w-]*)(?: [^<>\n]*)?>\n.*?(?:</\2>|\Z)", re.DOTALL
)
_MACHINE_LINE = re.compile(
    r"""^(?:\s*(?:[>$#|{}\[\]<+❯➜✓✔✗✘⨯⎿⏺●│├└╭╰─=]|@@|//|/\*|--+\s|File\ ")
    |\s*(?:\d{4}-\d\d-\d\d[T ]\d|\d\d:\d\d:\d\d)
    |\s*(?:at\ \S+[(:]|[\w./-]+:\d+[:\ ]|\d+\ +[-+|]|[\w.-]+@[\w.-]+[:\ ].*[$%#]\ |https?://\S+\s*$)
    |(?:\ {2}|\t)(?!\s*[-*]\ )
    |\s*(?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL|FAIL|FAILED|PASS|Traceback)\b
    |\s*(?:E\ \ |npm\ (?:ERR|WARN|warn|error))\b
    |\s*(?:[\w.]*(?:Error|Exception|Warning)|error|warning|fatal|hint|panic|remote)(?:\[\w+\])?:
    |\s*(?:def|class|import|const|let|var|func|fn|return)\ .*[=(:;{])
    |[{};]\s*$|\S\ {4,}\S""",
    re.VERBOSE,
)
# How a document, a letter or a prompt for another model opens.
_DOCUMENT = re.compile(
    r"#{1,4} \S|\*\*[^*]+\*\*:?\s*$|-{3,}\s*$|(?:From|To|Subject|Severity): |(?:Low|Medium|High) Severity"
    r"|Dear \w|(?:Hi|Hey|Hello)(?: \w+)?,\s*$|.{2,30} \[?\d\d?:\d\d(?: [AP]M)?\]?\s*$"
    r"|You are (?:an?|the) [\w -]+[.,]|\S+ (?:commented|reviewed|requested changes) .{0,30}(?:ago|\d)\s*$"
)
# Nobody greets the agent after their first paragraph.
_GREETS = re.compile(r"(?:Hi|Hey|Hello|Good (?:morning|afternoon|evening))\b[\w ]{0,20}[,!]")
_A_TEXT = either("""
    e-?mails?, messages?, tickets?, issue, comments?, reviews?, readme, docs?, documentation, article, post,
    text, paragraphs?, sentences?, letter, bio, transcript, logs?, output, errors?, trace, snippet, plan,
    reply, response, answer, draft, copy, feedback, findings?, report, thread, page, spec, excerpt, quote,
    string, prompt, instructions, notes, fixture, sample, example, cv, resume, essay, summary, suggestions?
""")
_WORK_ON_A_TEXT = either("""
    translate, proofread, rewrite, rephrase, reword, paraphrase, summari[sz]e, tl;?dr, shorten, polish,
    (?:fix|check|correct|improve) (?:the |my )?(?:grammar|spelling|wording|english|typos), traduce, traduis,
    resume, résume, übersetze, переведи
""")
_REPORTS = "(?:says?|said|wrote|writes|reads|sent|got|prints?|printed|shows?|this|these|following|below)"
# "Here's her email:" and "Translate to French" hand over whatever follows.
_HANDS_OVER = re.compile(
    rf"\b(?:{_A_TEXT}|{_WORK_ON_A_TEXT}|{_REPORTS})\b(?:\s[^:.\n]{{0,45}})?:(?:\s|$)"
    rf"|(?:^|\b(?:you|please) ){_WORK_ON_A_TEXT}\b[^.:\n]{{0,45}}[.?]?\s*$"
    rf"|\b(?:this|these|following|here(?:'s| is| are)(?: \w+)?) (?:\w+ ){{0,2}}{_A_TEXT}\b"
    r"[^.:\n]{0,40}[.?]?\s*$"
    r"|^[^.:\n]{0,50}\b(?:this|these|below|following)\b(?! (?:repo|project|codebase))[^.:\n]{0,30}[.?]?\s*$"
    # A question with no object asks about what follows.
    r"|^(?:(?:any )?thoughts|wdyt|what do you think|(?:what|how) \w+ i (?:reply|respond|answer|say))\W*$",
    re.IGNORECASE,
)
_HANDS_BACK = re.compile(
    rf"\b{_WORK_ON_A_TEXT} (?:this|that|it|the above)\b|\b(?:{_A_TEXT} above|above {_A_TEXT})\b"
    r"|\breply to (?:this|that)\b|\bthat (?:prompt|e-?mail|letter|text)\b",
    re.IGNORECASE,
)
_OWN_WORDS = phrases("""
    remember, memori[sz]e, from now on, going forward, always, never, rules?, conventions?,
    for (?:the )?future, keep in mind, for later, fyi, for the record, btw, by the way
""")
_SPEAKS_AGAIN = re.compile(r"(?i)(?:also|btw|by the way|and remember|from now on)\b")


def own_lines(prompt: str) -> Iterator[str]:
    """Each typed line, and an empty one wherever a paragraph ends or something is left out."""
    if "\n" not in prompt.strip():
        # One line is no document. A leading # was Claude Code's way to add to its memory.
        prompt = prompt.removeprefix("# ")
    blocks = re.split(r"\n\s*\n", _FENCED.sub("\n\n#\n\n", prompt).strip())
    paragraphs = [unwrapped(each.split("\n"), _is_prose, _borders_a_paste) for each in blocks]
    if _HANDS_BACK.search(paragraphs[-1][-1]) and (len(paragraphs) > 1 or len(paragraphs[0]) > 1):
        yield paragraphs[-1][-1]
        return
    in_paste = awaits_paste = False
    for number, lines in enumerate(paragraphs, 1):
        is_closing = number == len(paragraphs) and not awaits_paste
        # A paste has no marked end, so it is taken to run on unless the person plainly speaks again.
        if in_paste and not (is_closing and _speaks_again(lines)):
            # Output and fenced code do end.
            in_paste = not (awaits_paste and all(map(_MACHINE_LINE.search, lines)))
            awaits_paste = False
            continue
        in_paste, awaits_paste = yield from _up_to_a_paste(lines, is_first=number == 1)
        yield ""


def _up_to_a_paste(lines: list[str], is_first: bool) -> Generator[str, None, tuple[bool, bool]]:
    """One paragraph's typed lines. Returns whether a paste begins, and whether only in the next paragraph."""
    for at, line in enumerate(lines):
        if _DOCUMENT.match(line) or ((at or not is_first) and _GREETS.match(line)):
            return True, False
        if _is_output(lines, at):
            yield ""
        elif end := _handover(line):
            yield line[:end]
            rest = [each for each in (line[end:], *lines[at + 1 :]) if each.strip()]
            if not (rest and _MACHINE_LINE.search(rest[0]) and not line[end:].strip()):
                return True, not rest
        else:
            yield line
    return False, False


def _is_prose(line: str) -> bool:
    return not (_MACHINE_LINE.search(line) or _DOCUMENT.match(line))


def _borders_a_paste(line: str, following: str) -> bool:
    return bool(_handover(line) or _HANDS_BACK.search(following))


def _is_output(lines: list[str], at: int) -> bool:
    """A line of plain words among lines of output is output too."""
    if _MACHINE_LINE.search(lines[at]):
        return True
    return 0 < at < len(lines) - 1 and any(_MACHINE_LINE.search(lines[at + step]) for step in (-1, 1))


def _handover(line: str) -> int:
    """Where the words that introduce a paste end; 0 when there are none."""
    found = _HANDS_OVER.search(line)
    if not found or _OWN_WORDS.search(line[: found.end()].rpartition(". ")[2]):
        return 0
    # "Commit messages: always short" labels a rule.
    return 0 if found.end() < 25 and re.match(r"always|never", line[found.end() :]) else found.end()


def _speaks_again(lines: list[str]) -> bool:
    return len(lines) == 1 and bool(_SPEAKS_AGAIN.match(lines[0]))
