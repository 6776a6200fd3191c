"""Whether a command is part of the project's routine, or belongs to the task in hand."""

import re

from core.text.shell import Command, only_looks
from core.text.words import word_set
from lessons.attempts import relative
from lessons.learning.naming import gist, subject_of
from lessons.programs import KNOWN

RUNS_CODE = re.compile(r"python[\d.]*|node|ruby|perl|php|bun|deno|tsx|ts-node|(?:ba|z)?sh")
# What these need depends on the files, the branch or the request of the moment.
SITUATIONAL = word_set("git gh rm rmdir mkdir cp mv ln chmod chown tar unzip kill pkill curl wget")
_ENQUIRING = word_set("psql mysql sqlite3 redis-cli mongosh ffmpeg ssh scp rsync sed open")
ROUTINE = re.compile(
    r"test|spec\b|lint|build|check|unit\b|ma?ke?\b|compile|analy[sz]e|install|migrat"
    r"|package|validate|verify|generate|synth"
)
_SOURCE_FILE = r"(?<!manage)\.(?:py|[mc]?[jt]sx?|rb|php)$"
# What these need depends on the image, the package or the release in hand.
_ONE_OFF = re.compile(r"(?:docker|podman) (?:run|exec)|cargo run|\S+ (?:publish|add|version)$")
SCRATCH = re.compile(r"(?:^|[= ])(?:/private)?/(?:tmp|var/folders)/")


def is_routine(command: Command) -> bool:
    """Whether it is run the same way in task after task, unlike a query or the program being worked on."""
    words = command.forms[-1]
    program = words[0].rpartition("/")[2]
    if program in SITUATIONAL | _ENQUIRING or only_looks(command) or is_inline(command):
        return False
    if ROUTINE.search(" ".join(word.rpartition("/")[2] for word in words[:3] if word[:1] != "-")):
        return True
    return program.partition("-")[0] in KNOWN and not is_being_worked_on(command)


def is_being_worked_on(command: Command) -> bool:
    """The project's own program, whose arguments are its input and whose flags change with the next edit."""
    words = command.forms[-1]
    if RUNS_CODE.fullmatch(words[0]):
        return any(re.search(_SOURCE_FILE, word) for word in words[1:3])
    is_built = re.match(r"\./[\w-]+$|/tmp/|(?:\./)?(?:target|dist|build|out)/", words[0])
    return words[:2] in (("go", "run"), ("cargo", "run")) or bool(is_built and command.program not in KNOWN)


def is_inline(command: Command) -> bool:
    return bool(RUNS_CODE.fullmatch(command.forms[-1][0]) and {"-c", "-e", "-"}.intersection(command.words))


def is_one_off(command: Command) -> bool:
    """A lesson about it would leave out what it was aimed at, and so claim too much."""
    words = command.forms[-1]
    files = [word for word in words[2:] if re.search(_SOURCE_FILE, word) and not ROUTINE.search(word)]
    is_about_a_file = bool(files) and subject_of(command) == gist(words) and "config" not in files[0]
    return bool(_ONE_OFF.match(gist(words))) or is_about_a_file


def is_elsewhere(command: Command, cwd: str) -> bool:
    """It ran in a folder, or ran a script, that is not the project's."""
    words = command.forms[-1]
    script = words[1:2] if RUNS_CODE.fullmatch(words[0]) else ()
    places = (relative(each, cwd) for each in (command.folder, *script))
    return any(each.startswith(("/", "~", "..")) for each in places) or bool(
        SCRATCH.match(relative(words[0], cwd))
    )
