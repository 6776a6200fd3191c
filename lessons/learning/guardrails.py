"""Lessons from a call that a hook, a permission rule or a protected branch blocked."""

import re
from collections.abc import Sequence

from core.text.shell import Command
from lessons.attempts import Attempt, relative
from lessons.learning.failures import may_be_planted
from lessons.learning.findings import Certainty, Finding, most_certain
from lessons.learning.naming import code, quoted, risky_gist
from lessons.learning.stand_ins import stand_in
from lessons.patterns import Pattern, is_editor
from lessons.signs import edges

_CONSEQUENTIAL = re.compile(
    r"\b(?:rm -\w*[rf]|sudo|push|reset|clean|drop|destroy|delete|prune|publish|deploy|apply|kill|pkill"
    r"|killall)|--(?:force|no-verify|amend)"
)
# Of these, one refusal is enough to go by. Pushing and deleting are also refused for being early.
DESTRUCTIVE = re.compile(
    r"\b(?:sudo|(?<!git )reset|git clean|drop|destroy|prune)\b|--(?:force|no-verify|hard)|push .*(?:-f|ma)"
)
# A prompt that nobody answered, a check that was down, or a limit of this one session.
_NO_GUARDRAIL = re.compile(
    r"(?i)requested permissions|approval policy|requires? (?:\w+ )?approval|unavailable|could not evaluate"
    r"|sandbox|allowed working director|plan mode|don't ask mode"
)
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


def after_block(blocked: Attempt, later: list[Attempt], cwd: str) -> Finding | None:
    if _NO_GUARDRAIL.search(blocked.call.output):
        return None
    if command := culprit(blocked):
        found = _accepted_instead(blocked, command, later, cwd), _blocked_command(blocked, command, later)
        return most_certain(found)
    return _blocked_tool(blocked, cwd)


def _accepted_instead(blocked: Attempt, wrong: Command, later: list[Attempt], cwd: str) -> Finding | None:
    """A guardrail's reason picks out what it minded, as a person's does. None of its words are kept."""
    found = stand_in(wrong, later, edges(blocked.call.output), cwd)
    if not (found and found.right) or _GIVES_NO_REASON.fullmatch(blocked.call.output):
        return None
    name = risky_gist(wrong)
    # Another spelling of a dangerous command is a way past the guardrail, not what it asks for.
    if _CONSEQUENTIAL.search(name) and Pattern(tuple(name.split())).matches(found.right):
        return None
    ending = (
        "; a guardrail blocks it otherwise."
        if found.text.startswith("Run")
        else ", which a guardrail blocks."
    )
    text = found.text.removesuffix(".") + ending
    return Finding(
        text,
        "guardrail",
        "sure" if found.certainty == "unsure" else "faint",
        f"{quoted(wrong, cwd)} was blocked, then {quoted(found.right, cwd)} ran.",
        wrong=wrong,
        right=found.right,
        needs_person=may_be_planted(blocked, text, found.right),
    )


def _blocked_command(blocked: Attempt, command: Command, later: Sequence[Attempt]) -> Finding | None:
    name = risky_gist(command)
    is_secret = any(word.rpartition("/")[2].startswith(".env") for word in command.words)
    if not (blocked.acting or is_secret) or (
        _GIVES_NO_REASON.fullmatch(blocked.call.output) and not DESTRUCTIVE.search(name)
    ):
        return None
    pattern = Pattern(tuple(name.split()) or command.words)
    ran = (each for attempt in later if attempt.outcome == "ok" for each in attempt.commands)
    is_weighty = bool(_CONSEQUENTIAL.search(name))
    # When it ran later, the guardrail minded only an argument.
    if not (is_weighty and " -" in name) and any(map(pattern.matches, ran)):
        return None
    # A hook that blocks a plain `git push` minds the branch, or that the tests have not been run.
    is_itself = is_weighty and (" -" in name or DESTRUCTIVE.search(name) or not name.startswith("git "))
    return Finding(
        f"Do not run {code(name)}: a guardrail blocks it.",
        "guardrail",
        "sure" if is_itself else "unsure" if is_secret else "faint",
        f"{code(command)} was blocked.",
        wrong=command,
        needs_person=not is_itself or may_be_planted(blocked, name, None),
    )


def _blocked_tool(blocked: Attempt, cwd: str) -> Finding | None:
    name = blocked.call.name
    read = re.match(r"file_path: (.+)", blocked.call.input) if name == "Read" else None
    if read or (blocked.call.edited and is_editor(name)):
        path = code(relative(read[1] if read else blocked.call.edited[0], cwd))
        text = f"Do not {'read' if read else 'edit'} {path}: a guardrail blocks it."
        # A guardrail on edits often minds what was written, and not where.
        is_the_file = (
            read or re.search(r"[`/]\.[^/]+$", path) or blocked.names(path.strip("`").rpartition("/")[2])
        )
        certainty: Certainty = "unsure" if is_the_file else "faint"
        return Finding(text, "guardrail", certainty, f"{name} on {path} was blocked.", needs_person=True)
    if not name.startswith(("mcp__", "Web")):
        return None
    text = f"A guardrail blocks some uses of {name}; ask before trying it."
    return Finding(text, "guardrail", "faint", f"{code(name)} was blocked.", tool=name, needs_person=True)
