"""The step that has to come first: a command failed, something else was run, and it then got further."""

import re
from collections.abc import Sequence

from core.text.shell import Command, only_looks
from core.text.words import word_set
from lessons import signs
from lessons.attempts import Attempt, inspects, relative
from lessons.learning.findings import Certainty, Finding
from lessons.learning.naming import code, gist, subject_of
from lessons.learning.routine import SCRATCH, is_elsewhere, is_inline, is_routine
from lessons.patterns import Pattern
from lessons.programs import TEST_RUNNERS
from lessons.rules import Rule

MOST_STEPS = 3
LONGEST_STEP = 110
# Looking into the failure takes more calls than trying another spelling does.
REACH = 16

# What a step provides, under the name of the sign that its absence leaves in the output.
_PROVIDES = {
    "version": r"^(?:nvm|fnm|rvm|sdk|mise|asdf|chruby|nvs|tfenv) (?:use|shell|local|env)|^(?:py|rb|j"
    r"|nod)env (?:shell"
    r"|local)|^rustup (?:override|default)|^volta pin|^module load|^corepack (?:enable|use|prepare)",
    "setup": r"^(?:source|\.) (?!\S*(?:nvm|shrc))\S+$|^(?:conda|mamba|micromamba|pyenv) activate"
    r"|^direnv allow|^poetry shell|^cp \S*\.env|^eval \$\(",
    "schema": r"(?<!make)(?<!show)migrat|\bseed|loaddata|^alembic upgrade"
    r"|\bdb[ :_-](?:push|setup|prepare|create|init|upgrade|schema|test)"
    r"|^createdb|database (?:update|setup)|^(?:goose|dbmate|liquibase)\b|ecto\.",
    "service": r"compose\b.* (?:up|start)\b|^(?:docker|podman) (?:start|run\b.* -d)|services? (?:\S+ )?start"
    r"|^(?:systemctl|pg_ctl\w*|supabase|colima|minikube|localstack)\b.* start|^(?:redis-server|mongod|mysqld)"
    r"|create cluster|cluster create|port-forward"
    r"|simctl boot|emulator|^open -a Docker|[ :/_-](?:up|services)\b"
    r"|(?:db|redis|postgres|server)[:_-]start|start[:_-]",
    "generated": r"[gG]enerate|codegen|[ :/_-]gen\b|^protoc|[ :_-]protos?\b|build_runner|collectstatic"
    r"|precompile|dump-autoload"
    r"|compile\w+|submodule update|lfs pull|^(?:terraform|tofu)(?: -\S+)? init|helm dep|svelte-kit sync"
    r"|^pod install|(?<!^docker)[ :]build\b|^cmake\b|^\./configure"
    r"|playwright install| develop$|renv::restore",
    "sign-in": r"\b(?:login|auth|signin|get-credentials|use-context|update-kubeconfig)\b",
}
# They act on this shell, so nothing else can have been the point of running them.
_SETS_THE_SHELL = {"version", "setup"}
# Mostly needed once, but some projects need it in every new worktree or after every pull.
_FETCHES_ALL = re.compile(
    r"\S+ (?:install|ci|i|sync|restore|mod download|deps\.get|pub get)(?: -\S+| \.\S*| \S+\.txt)*"
)
# A package is added once. Checks are run for their own sake, and files are tidied as the moment needs.
_ONE_OFF = re.compile(
    r"(?:npm|pnpm|yarn|bun|pip3?|pipx|uv|poetry|conda|go|cargo|gem|bundle|composer|brew|apt\S*|dnf|apk|dotnet)"
    r" (?:\S+ )?(?:install|add|i|get|require)\b"
    r"|.*\b(?:tidy|venv|update|upgrade|fmt|format|fix|lint|clean|test|check|typecheck)\b"
)
_NO_STEP = word_set("""
    git gh rm rmdir mkdir cp mv ln chmod chown touch sed perl kill pkill killall curl wget nc ping
    unset : wait
    pg_isready
""")


def missing_step(failed: Attempt, later: Sequence[Attempt], cwd: str) -> Finding | None:
    for wrong in failed.suspects:
        if wrong.program not in _NO_STEP - {"git"} and (found := _between(failed, wrong, later[:REACH])):
            steps, is_clear = found
            if finding := _finding(failed, wrong, steps, is_clear, cwd):
                return finding
    return None


def explains(rule: Rule, output: str) -> bool:
    """Whether the output shows the want of a step that the lesson asks for."""
    kinds = (_provided_by(each.example) for each in rule.steps)
    # Too many errors say that something was not found for that alone to point at a lesson.
    return any(kind not in ("", "generated", "setup") and signs.shows(output, kind) for kind in kinds)


def _between(failed: Attempt, wrong: Command, later: Sequence[Attempt]) -> tuple[list[Command], bool] | None:
    """What was run until the command got further, and whether nothing else was changed meanwhile."""
    before = failed.commands[: failed.commands.index(wrong)]
    steps: list[Command] = []
    is_clear, got_further = True, None
    for attempt in later:
        at = _place_of(wrong, attempt)
        if attempt.outcome == "ok" or (at and attempt.outcome == "failed"):
            steps += (
                each for each in attempt.commands[:at] if _is_a_step(each, wrong) and each not in before
            )
        if at is None:
            is_clear &= not attempt.changes_files
        elif attempt.outcome == "ok":
            return steps, is_clear and attempt.commands[at].environment == wrong.environment
        elif any(failed.shows(kind) and not attempt.shows(kind) for kind in _kinds(steps)):
            got_further = got_further or (list(steps), is_clear)
            if attempt.is_code_at_fault:
                break
        else:
            # The error is still there, so these were not it.
            steps = list(got_further[0]) if got_further else []
    return got_further


def _place_of(wrong: Command, attempt: Attempt) -> int | None:
    """Where the attempt runs the command again."""
    subject = subject_of(wrong).split()
    # A program with no subcommands is told what to do by a flag, as in `cmake --build`.
    mode = [each for each in wrong.forms[-1][1:2] if each[:2] == "--" and len(subject) == 1]
    again = Pattern((*subject, *mode))
    places = enumerate(attempt.commands)
    return next((at for at, each in places if again.matches(each) or each.words == wrong.words), None)


def _is_a_step(command: Command, wrong: Command) -> bool:
    words = command.forms[-1]
    if only_looks(command) or command.substituted or len(" ".join(command.typed)) > LONGEST_STEP:
        return False
    if "--force" in words or inspects(command) or words == wrong.forms[-1]:
        return False
    if _provided_by(command) or _FETCHES_ALL.fullmatch(" ".join(words)):
        return True
    is_inline = bool({"-c", "-e", "-", "exec"}.intersection(words[1:3])) or words[0] in ("source", ".")
    is_aside = words[0] in _NO_STEP | TEST_RUNNERS or is_inline or gist(words) == gist(wrong.forms[-1])
    return not (is_aside or _ONE_OFF.match(" ".join(words[:4])))


def _provided_by(command: Command) -> str:
    line = " ".join(command.forms[-1])
    if command.status_hidden and re.search(r" (?:dev|start|serve|runserver)$", line):
        return "service"
    if command.program in _NO_STEP and not re.match(r"git (?:submodule|lfs)|gh auth|cp \S*\.env", line):
        return ""
    return next((kind for kind, pattern in _PROVIDES.items() if re.search(pattern, line)), "")


def _kinds(steps: list[Command]) -> list[str]:
    return [kind for kind in map(_provided_by, steps) if kind]


def _finding(
    failed: Attempt, wrong: Command, steps: list[Command], is_clear: bool, cwd: str
) -> Finding | None:
    steps = list(dict.fromkeys([each for each in steps if _provided_by(each)] or steps))
    kinds = _kinds(steps)
    is_explained = failed.shows(*kinds)
    if not (0 < len(steps) <= MOST_STEPS and (is_explained or is_clear)):
        return None
    # A timeout may pass by itself, or come from a service or data that was not there.
    if failed.shows("transient") and not is_explained:
        if not {"service", "schema"}.intersection(kinds):
            return None
        is_clear = False
    listed = " and ".join(code(_line(step, wrong, cwd)) for step in steps)
    # Only some tests need a service. The version, the schema and generated code matter to them all.
    is_for_all = kinds and "service" not in kinds and wrong.forms[-1][0] in TEST_RUNNERS
    subject = gist(wrong.forms[-1]) if is_for_all else subject_of(wrong, cwd)
    return Finding(
        f"Run {listed} before {code(subject)}; it fails otherwise.",
        "work-around",
        _certainty(failed, wrong, steps)
        if is_clear and not _is_of_the_moment(wrong, kinds, listed, cwd)
        else "faint",
        f"{code(wrong)} failed, then got further after {listed}.",
        subject=subject,
        # A command that only an error message vouches for may have been planted there.
        needs_person=failed.shows("instructs") or "://" in listed or not kinds or "sudo" in listed,
    )


def _is_of_the_moment(wrong: Command, kinds: list[str], steps: str, cwd: str) -> bool:
    """A git hook's complaint is about the change in hand, and a scratch file or a container will be gone."""
    name = gist(wrong.words)
    if name in ("git commit", "git push"):
        return not {"sign-in", *_SETS_THE_SHELL}.intersection(kinds)
    return is_elsewhere(wrong, cwd) or bool(SCRATCH.search(steps)) or name.startswith("docker exec")


def _certainty(failed: Attempt, wrong: Command, steps: list[Command]) -> Certainty:
    kinds = _kinds(steps)
    # What a script written on the spot needed says nothing about the next.
    if is_inline(wrong) or ((inspects(wrong) or wrong.program == "git") and not kinds):
        return "faint"
    if not kinds:
        # One step that supplied what was lacking is worth offering, whatever it is. Installing is done once.
        is_one = len(steps) == 1 and not _FETCHES_ALL.fullmatch(" ".join(steps[0].forms[-1]))
        is_telling = is_one and not failed.is_code_at_fault and failed.shows("unready", "missing")
        return (
            "unsure"
            if is_telling or signs.names(failed.call.output.lower(), gist(steps[0].words))
            else "faint"
        )
    if kinds != ["sign-in"] and (failed.shows(*kinds) or not _SETS_THE_SHELL.isdisjoint(kinds)):
        return "sure"
    if not (is_routine(wrong) or failed.shows(*kinds)):
        return "faint"
    # Tests that go from red to green by themselves may only be flaky, and a build is run for its own sake.
    return (
        "faint"
        if failed.is_code_at_fault and all(gist(each.words).endswith("build") for each in steps)
        else "unsure"
    )


def _line(step: Command, wrong: Command, cwd: str) -> str:
    words = " ".join(relative(word, cwd) for word in step.typed)
    return words if step.folder == wrong.folder else f"cd {relative(step.folder, cwd)} && {words}"
