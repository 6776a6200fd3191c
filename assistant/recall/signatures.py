"""An error's signature: the words of the line that says what went wrong, without paths, numbers and times."""

import re
from hashlib import blake2s
from typing import NamedTuple

from core.text.redaction import redact
from core.text.words import STOP_WORDS, phrases, plain_words, word_set

LONGEST_LINE = 400
MOST_WORDS = 16
MOST_SIGNATURES = 3
FEW_LINES = 6

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_SAYS_ERROR = phrases("""
    \\w*error, \\w*exception, (?-i:ERR), fatal, panic\\w*, fail(?:ed|ure)?, cannot, can['’]t,
    could ?n[o'’]t, unable, denied, refused, rejected, invalid, unknown, unrecognized, unsupported,
    unexpected, undefined, illegal, not (?:found|permitted|allowed|supported|installed|set|a),
    no (?:such|space|match\\w*), missing, expired, too many, timed out, exceed\\w+,
    already (?:in use|exists), does not exist, locked, deadlock, mismatch\\w*, incompatible, conflict\\w*,
    forbidden, unauthorized, out of memory, segmentation fault, (?-i:E[A-Z]{4,})
""")
_RED_TEST = re.compile(
    r"^\W*(?:--- FAIL|FAIL(?:ED)?\b|\(fail\)|not ok\b|Tests?:.*\bfailed)"
    r"|\b[1-9]\d* (?:tests? )?fail(?:ed|ing|ures?)?\b",
    re.MULTILINE,
)
_ASSERTION = re.compile(r"(?i)\bassert|\bexpect(?:ed)?[(: ]|\bwant\b.*\bgot\b|\bgot\b.*\bwant\b")
_NAMED_ERROR = re.compile(r"\w(?:Error|Exception)\b|\bE[A-Z]{4,}\b")
_NOT_THE_CAUSE = re.compile(
    r"""\W*(?:\[[\w:-]+\]\s*)?(?:
        \S+\.\w{1,5}(?::\d+|\(\d+,\d+\))+:?\s | \d+:\d+\s   # a finding in the code at hand
        | \d+\s*[│|] | at\s | File\ " | raise\s | throw\s   # a line of that code, or of a stack
        | FAIL | ERROR\ \S+:: | Traceback | ok\s | [✓✔]     # a test's result
        | (?i:warn|hint|usage|note|info|debug))
    | \[[A-Z]\w+\](?!.*(?i:error|fatal|fail|exception))     # a line of a program's log
    | \s*[$>\#]\s | \s*--?\w[\w-]*[,\ ]                     # an echoed command, or its help
    | .*(?:\ :=\ |[{;]$) | <tool_use_error> | CONFLICT\b    # source code, the agent's own tool, a merge
    | .*(?i:exit(?:ed)?\ (?:with\ )?(?:exit\ )?(?:code|status)
        | script\ failed | hook\ (?:failed|declined) | \bELIFECYCLE\b       # a wrapper's word for any failure
        | \bwarning: | \blint/ | \b\d+\ (?:errors?|problems?)\b | complete\ log)  # how the run ended
    """,
    re.VERBOSE,
)
# A label and a colon, an error's name or code, or the way in which programs open a complaint.
_PRINTED = re.compile(
    r"[\w)\]'\"]: +\S|\w(?:Error|Exception)\b|\bE(?:RR|[A-Z]{4,})\b|^\s*\["
    r"|^\W*(?:Error|Cannot|Could not|Unable to|Failed to|Invalid|Unknown|Unsupported|No such)\b"
)
_SPOKEN = phrases("I, we, my, our, you, please, why, how, what, this, again, still, getting, seeing")
_VARIES = re.compile(
    r"""\b[a-z]+://\S+                                      # an address
    |(?<![\w@])(?:~|\.{1,2}|[A-Z]:)?[/\\][^\s'"`:,()]+      # a path from a root
    |(?<![\w@/.-])[\w.-]+(?:/[\w.@-]+)*/[\w@.-]*\.\w{1,5}\b # a file in a folder
    |(?<![\w@/.'"`-])[\w.-]+(?:/[\w.@-]*)+                  # a folder, unless quoted as a package's name is
    |(?<![\w@/.-])[\w-]+\.(?!so\b|h\b)[a-z]{1,4}(?![\w.(])   # a file, unless it is a library
    |\b(?=[a-f-]*\d)[0-9a-f][0-9a-f-]{6,}\b|\b0x\w+         # a hash or an id
    |\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\b
    |\bv?\d\w*                                              # a number, a time or a size
    """,
    re.VERBOSE,
)
# Of all numbers, a status code says which error it is. It is kept as a word that History does not hold.
_STATUS = re.compile(r"(?i)\b(HTTP(?:/[\d.]+| ?Error)?|status(?: code)?|returned error)[ :=]+([45]\d\d)\b")
_CODE = "statuscode"
_GENERIC = STOP_WORDS | word_set("""
    error errors err exception fatal panic failed failure failing fail exit exited code status command
    commands not no found such file files directory permission denied operation permitted timed timeout
    cannot can t could unable read reading properties property undefined null none nonetype object attribute
    function typeerror valueerror keyerror attributeerror nameerror referenceerror syntaxerror runtimeerror
    indexerror filenotfounderror errno enoent invalid unknown unexpected token syntax line near defined name
    task script build process run running recipe target make npm bash sh zsh eval cd ls cat rm open stat
    access matches request internal server connection refused something went wrong occurred while some were
    emitted check checks test tests lint exist exists git stderr output index range list after release
""")


class Signature(NamedTuple):
    words: tuple[str, ...]
    # The line as it was written.
    line: str

    @property
    def telling(self) -> list[str]:
        return [
            word
            for word in dict.fromkeys(self.words)
            if word not in _GENERIC and len(word) > 1 and _CODE not in word
        ]

    @property
    def digest(self) -> str:
        return blake2s(" ".join(self.words).encode(), digest_size=8).hexdigest()

    def is_in(self, text: str) -> bool:
        wanted = f" {' '.join(self.words)} "
        return any(wanted in f" {' '.join(_words(line))} " for line in _lines(text))


def signatures(output: str, *, failed: bool = False) -> list[Signature]:
    """The most telling first. None for a red test, a compiler's or linter's finding, or a generic error."""
    if _SAYS_ERROR.search(output):
        lines = [line for line in _lines(output) if _SAYS_ERROR.search(line)]
    else:
        # A program that is known to have failed says why in its last words, whichever they are.
        lines = _lines(output.strip())[-1:] if failed and output.count("\n") < FEW_LINES else []
    lines = [line for line in lines if not _NOT_THE_CAUSE.match(line)]
    if _RED_TEST.search(output) or "AssertionError" in output:
        # Tests that could not run at all have met an error like any other.
        lines = [] if _ASSERTION.search(output) else list(filter(_NAMED_ERROR.search, lines))
    found = {(words := _words(line)[:MOST_WORDS]): Signature(words, line) for line in lines}
    specific = [
        each for each in found.values() if len(each.telling) >= (1 if "not found" in each.line else 2)
    ]
    return sorted(specific, key=lambda each: -min(len(each.telling), 6))[:MOST_SIGNATURES]


def pasted_signatures(prompt: str) -> list[Signature]:
    """Of what a program printed. People too say "missing" or "fails", and that is no error message."""
    lines = []
    for line in prompt.splitlines():
        lead, colon, rest = line.partition(": ")
        line = rest if colon and _SPOKEN.search(lead) else line
        is_typed = _SPOKEN.match(line) or line.rstrip().endswith("?") or not _PRINTED.search(line)
        # A test's verdict says what kind of output the other lines are.
        lines += [line] * (not is_typed or bool(_RED_TEST.search(line) or _ASSERTION.search(line)))
    return signatures("\n".join(lines))


def _lines(text: str) -> list[str]:
    return [line.strip()[:LONGEST_LINE] for line in redact(_COLOUR.sub("", text)).splitlines()]


def _words(line: str) -> tuple[str, ...]:
    return tuple(plain_words(_VARIES.sub(" ", _STATUS.sub(rf"\1 {_CODE}\2", line)).lower()))
