"""The arguments in which two commands differ, and what each is for."""

import re
import shlex
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from core.text.shell import Command
from core.text.words import plain_words, word_set
from lessons.attempts import relative
from lessons.learning.routine import SCRATCH

_PRINTS_ALONE = r"-[vqsx]+|--(?:verbose|quiet|silent|debug|no-header|no-color|stacktrace|info|nocapture|json)"
# They change what is printed, or only have the work done afresh.
_INCIDENTAL = re.compile(
    rf"{_PRINTS_ALONE}|--?(?:tb|colou?r|reporter|format|short|oneline|pretty|log-?level|progress|no-progress"
    r"|console|no-pager|trace|full-trace|scan|count|no-cache|cache-clear|clearCache|rerun-tasks|refresh\S*)"
)
# They pick the tests or records in question, name what is made, or say how much and how long.
_OF_THE_TASK = re.compile(
    r"-[kmto]|-Dtest|--?(?:run|lf|last-failed|deselect|ignore|exclude|maxfail|bail|grep|filter|match|only"
    r"|select|tests|test-?(?:name|path)-?patterns?|example|seed|fix|write|retr(?:y|ies)|reruns|name|title|label"
    r"|message|body|id|query|search|pattern|limit|top|page|offset|since|until|date|depth|input|out(?:put)?\S*"
    r"|\S*time-?out|max-time|wait|sleep|delay)",
    re.IGNORECASE,
)
# Getting past a safeguard is not something to teach.
_BYPASS = re.compile(
    r"--(?:force(?!-with)\S*|no-verify|insecure|no-check-certificate|break-system-packages|no-sandbox|hard|yes|confirm"
    r"|allow-(?!read|env)\S+|overwrite|accept-\S+|passWithNoTests|updateSnapshot|update-snapshots?|bless"
    r"|snapshot-update|ignore-\S+|skip\S+|no-gpg-sign|exit-zero|trusted-host|no-strict\S*|unsafe\S*|update"
    r"|no-check|no-frozen\S*|no-lint|max-warnings|privileged)|-r?f|-[Dyu]|-auto-approve|-lock|-D\S*skip\S*"
)
# A flag with one of these in its name tells a program about the project or the machine.
_SETTINGS = word_set("""
    config conf configuration settings profile profiles platform feature features tags toolchain env file dir
    directory path mode target inventory region namespace context memory heap framework browser browsers
    headless arch sdk scheme destination flavor variant preset engine driver backend registry index extra
    extras group port host socket user username python std manifest root rootdir cwd values var define locale
    encoding loader require import runtime pool compiler generator schema project plugin network bin dialect
    workspace package solution system provider adapter stage environment
""")
_DATA = re.compile(rf"{SCRATCH.pattern}|\.(?:csv|md|txt|log|png|jpe?g|pdf|jsonl|html)$")
_MADE_UP = re.compile(r"\$|://|\b(?=[0-9a-f]*\d)[0-9a-f]{7,}\b|\d{4}-\d\d-\d\d|[*^\\|]")
_PLAIN = re.compile(r"[\w./:=,+@ -]{0,60}")


@dataclass(frozen=True)
class Argument:
    """A flag, a flag with its value, or a value that stands alone."""

    flag: str
    value: str
    words: tuple[str, ...]

    def __str__(self) -> str:
        return shlex.join(self.words)

    @property
    def is_incidental(self) -> bool:
        return bool(_INCIDENTAL.fullmatch(self.flag))

    @property
    def bypasses(self) -> bool:
        """With a file after it, -f names that file."""
        return bool(_BYPASS.fullmatch(self.flag)) and not (len(self.flag) == 2 and self._names_a_file)

    @property
    def can_be_quoted(self) -> bool:
        return bool(_PLAIN.fullmatch(self.value)) and not is_private(self.flag)

    @property
    def is_the_tasks(self) -> bool:
        """The next task will have another, so its absence is no mistake."""
        picks = _OF_THE_TASK.fullmatch(self.flag) and (self.value or self.flag != "--run")
        is_a_target = self.flag == "-t" and self._names_a_file
        return bool((picks and not is_a_target) or _DATA.search(self.value) or _MADE_UP.search(self.value))

    @property
    def is_a_setting(self) -> bool:
        if self.is_the_tasks or not self.flag:
            return False
        is_short = len(self.flag.lstrip("-")) <= 2 and bool(self.value)
        is_a_property = bool(re.match(r"-[DPX]\w\w", self.flag))
        return is_short or is_a_property or self._names_a_file or not _SETTINGS.isdisjoint(self.flag_words)

    @property
    def flag_words(self) -> list[str]:
        return plain_words(re.sub(r"(?<=[a-z])(?=[A-Z])", "-", self.flag).lower())

    @property
    def _names_a_file(self) -> bool:
        return bool(re.search(r"\w\.[a-z]+$|file$", self.value))


def only_in(command: Command, other: Command, cwd: str) -> list[Argument]:
    """Wherever they stand. A word that follows a flag is taken for its value."""
    theirs = Counter(relative(word, cwd) for word in other.words[1:])
    found: list[Argument] = []
    for before, word in pairwise(relative(each, cwd) for each in command.words):
        theirs[word] -= 1
        if theirs[word] >= 0 or word == "--":
            continue
        if re.match(r"--?[A-Za-z]", word):
            flag, _, value = word.partition("=")
            found.append(Argument(flag, value, (word,)))
        elif re.fullmatch(r"--?[A-Za-z][\w-]*", before) and not re.fullmatch(_PRINTS_ALONE, before):
            found = [each for each in found if each.words != (before,)]
            found.append(Argument(before, word, (before, word)))
        else:
            found.append(Argument("", word, (word,)))
    return found


def is_private(name: str) -> bool:
    return bool(re.search(r"(?i)(?:KEY|TOKEN|SECRET|PASS|CRED|AUTH|DSN|OTP)(?!.*[_-]file$)", name))
