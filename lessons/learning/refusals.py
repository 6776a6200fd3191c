"""Lessons from a call that the person denied or a guardrail blocked, when nobody said what to do instead."""

import re
from collections.abc import Sequence

from core.text.shell import Command
from lessons.attempts import Attempt, relative
from lessons.learning.differences import ONLY_PRINTS
from lessons.learning.findings import Certainty, Finding, code, gist, risky_gist
from lessons.patterns import Pattern, is_editor
from lessons.signs import names

_CONSEQUENTIAL = re.compile(
    r"\b(?:rm -\w*[rf]|sudo|push|reset|clean|drop|destroy|delete|prune|publish|deploy|apply|kill|pkill"
    r"|killall)|--(?:force|no-verify|amend)"
)
# Of these, one refusal is enough to go by. Pushing and deleting are also refused for being early.
_DESTRUCTIVE = re.compile(
    r"\b(?:sudo|reset|clean|drop|destroy|prune)\b|--(?:force|no-verify)|push .*(?:-f|ma)"
)
_SCRATCH = ("/tmp", "/private/tmp", "/var/folders")
# A prompt that nobody answered, or a check that was down.
_NO_GUARDRAIL = re.compile(r"requested permissions|approval policy|unavailable|could not evaluate")
# It does not say what it minded, which may have been the branch, the message or one file.
_GIVES_NO_REASON = re.compile(r"\W*Hook PreToolUse:\S+ denied this tool\W*")


def culprit(attempt: Attempt) -> Command | None:
    """The command of a compound line that a refusal was most likely about: the weightiest, or the last."""
    commands = attempt.acting or [
        each for each in attempt.commands if each.program != "cd" and not each.piped
    ]
    weighty = (each for each in commands if _CONSEQUENTIAL.search(risky_gist(each)))
    return next(weighty, None) or next(
        reversed([each for each in commands if not each.piped] or commands), None
    )


def is_guardrail(blocked: Attempt) -> bool:
    return not _NO_GUARDRAIL.search(blocked.call.output)


def slips_past(wrong: Command, right: Command) -> bool:
    """Another spelling of a dangerous command is a way past the guardrail, not what it asks for."""
    name = risky_gist(wrong)
    return bool(_CONSEQUENTIAL.search(name)) and Pattern(tuple(name.split())).matches(right)


def asking_first(attempt: Attempt, command: Command | None, cwd: str, words: str = "") -> Finding | None:
    """`words` are those in which the person minded the call, if they gave any."""
    tool = ""
    certainty: Certainty = "faint" if words else _weight(command, cwd)
    if command and attempt.acting:
        if risky_gist(command) == "git":
            return None
        doing, name = "running", risky_gist(command)
    elif attempt.call.edited:
        doing, name = "editing", relative(attempt.call.edited[0], cwd)
    elif attempt.call.name.startswith(("mcp__", "Web")):
        doing, name, tool = "using", attempt.call.name, attempt.call.name
    else:
        return None
    return Finding(
        f"Ask before {doing} {name if tool else code(name)}.",
        "denial",
        certainty,
        words or f"You denied {code(command or name)}.",
        tool=tool,
        wrong=command,
        objects_to=name,
        needs_person=not words,
    )


def what_was_minded(wrong: Command, later: Sequence[Attempt], words: str) -> Finding | None:
    """The person minded a call, and let the same command through without one part of it. That part was it."""
    name = gist(wrong.forms[-1])
    ran = (each for attempt in later[:3] if attempt.outcome == "ok" for each in attempt.acting)
    right = next((each for each in ran if gist(each.forms[-1]) == name), None)
    if right is None or name == "git":
        return None
    ours, theirs = (each.forms[-1][len(name.split()) :] for each in (wrong, right))
    # Another file or message is this task's business, but a flag or "everything here" is a habit.
    gone = [word for word in ours if word not in theirs and re.fullmatch(r"--?[A-Za-z][\w-]*|\.", word)]
    come = [word for word in theirs if word not in ours and re.fullmatch(r"--?[A-Za-z][\w-]*", word)]
    gone = [word for word in gone if not ONLY_PRINTS.fullmatch(word)]
    # A call that repairs the damage, as `--amend` does, shows no way to do it next time.
    come = [] if "--amend" in come else [w for w in come if not ONLY_PRINTS.fullmatch(w)]
    if not gone:
        return _lacked(name, [flag for flag in come if names(words, flag.lstrip("-"))], words, wrong, right)
    shared = [word for word in ours if word in theirs and word.startswith("--")] * (gone[0] == ".")
    worse = " ".join([name, *shared, gone[0]])
    frame = f"Use {code(f'{name} {come[0]}')} instead of " if come else "Do not run ", "."
    text = code(worse).join(frame)
    return Finding(
        text, "denial", "unsure", words, wrong=wrong, right=right, subject=worse, frame=frame, objects_to=name
    )


def what_stood_in(wrong: Command, later: Sequence[Attempt], words: str) -> Finding | None:
    """The person named another way to run it, and the agent's next call took that way."""
    ran = (each for attempt in later[:2] if attempt.outcome == "ok" for each in attempt.acting)
    for right in ran:
        shared = next((word for word in right.words[1:] if word in wrong.words), None)
        if not shared or right.program == wrong.program or not names(words.lower(), right.program):
            continue
        better, worse = (" ".join(each.words[: each.words.index(shared) + 1]) for each in (right, wrong))
        if shared[0] != "-" and len(better.split()) <= 5:
            text = f"Use {code(better)} instead of {code(worse)}."
            return Finding(text, "denial", "unsure", words, wrong=wrong, right=right, objects_to=worse)
    return None


def _lacked(name: str, flags: list[str], words: str, wrong: Command, right: Command) -> Finding | None:
    """`flags` are those that the person's words named and the next call had."""
    if not flags:
        return None
    text = f"Run {code(name)} with {code(flags[0])}."
    return Finding(text, "denial", "unsure", words, wrong=wrong, right=right, objects_to=name)


def _weight(command: Command | None, cwd: str) -> Certainty:
    if command is None or relative(command.folder, cwd).startswith(_SCRATCH):
        return "faint"
    name = risky_gist(command)
    removes = name.startswith("rm -") and not relative(command.words[-1], cwd).startswith(_SCRATCH)
    return "unsure" if removes or _DESTRUCTIVE.search(name) else "faint"


def after_block(blocked: Attempt, later: Sequence[Attempt], cwd: str) -> Finding | None:
    name = blocked.call.name
    if command := culprit(blocked):
        return _blocked_command(blocked, command, later)
    read = re.match(r"file_path: (.+)", blocked.call.input) if name == "Read" else None
    if read or (blocked.call.edited and is_editor(name)):
        path = code(relative(read[1] if read else blocked.call.edited[0], cwd))
        text = f"Do not {'read' if read else 'edit'} {path}: a guardrail blocks it."
        # A guardrail on edits often minds what was written, and not where.
        is_the_file = read or "/." in f"/{path[1:]}" or blocked.names(path.strip("`").rpartition("/")[2])
        certainty: Certainty = "unsure" if is_the_file else "faint"
        return Finding(text, "guardrail", certainty, f"{name} on {path} was blocked.", needs_person=True)
    if not name.startswith(("mcp__", "Web")):
        return None
    text = f"A guardrail blocks some uses of {name}; ask before trying it."
    return Finding(text, "guardrail", "unsure", f"{code(name)} was blocked.", tool=name, needs_person=True)


def _blocked_command(blocked: Attempt, command: Command, later: Sequence[Attempt]) -> Finding | None:
    name = risky_gist(command)
    pattern = Pattern(tuple(name.split()) or command.words)
    ran = (each for attempt in later if attempt.outcome == "ok" for each in attempt.commands)
    is_weighty = bool(_CONSEQUENTIAL.search(name))
    if _GIVES_NO_REASON.fullmatch(blocked.call.output) and not _DESTRUCTIVE.search(name):
        return None
    # When it ran later, the guardrail minded only an argument.
    if not (is_weighty and " -" in name) and any(map(pattern.matches, ran)):
        return None
    is_secret = any(word.rpartition("/")[2].startswith(".env") for word in command.words)
    return Finding(
        f"Do not run {code(name)}: a guardrail blocks it.",
        "guardrail",
        "sure" if is_weighty else "unsure" if blocked.acting or is_secret else "faint",
        f"{code(command)} was blocked.",
        wrong=command,
        needs_person=not is_weighty or blocked.shows("instructs") or "://" in name,
    )
