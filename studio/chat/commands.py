"""`naseem ask`: one turn of the built-in chat."""

import os
import re
from pathlib import Path

import click

from core.errors import NaseemError
from core.terminal import FREE_TEXT, Group
from core.text.excerpts import excerpt
from core.text.redaction import redact
from memory.caller import Caller
from memory.terminal import Terminal, pass_terminal
from skills.review.plan import DEPTHS
from studio.chat import runs
from studio.chat.forgetting import erase_chats
from studio.chat.live import Live
from studio.chat.models import Chat, Run
from studio.chat.steps import walk

PRINT_EVERY_SECONDS = 0.05

commands = Group()


@commands.command(context_settings=FREE_TEXT)
@click.argument("text", nargs=-1)
@click.option("--persona", default="", help="Answer as this persona (default: NASEEM_PERSONA).")
@click.option("--autonomous", is_flag=True, help="Edit and run commands, as far as the policies allow.")
@click.option("--orchestrate", is_flag=True, help="Plan the request, and hand its steps to personas.")
@click.option("--review", "depth", type=click.Choice(DEPTHS), help="Review the codebase at this depth.")
@pass_terminal
def ask(
    terminal: Terminal,
    text: tuple[str, ...],
    persona: str,
    autonomous: bool,
    orchestrate: bool,
    depth: str | None,
) -> None:
    """One turn of the built-in chat. `-` stands for standard input. What needs approval is not done.

    A failed run exits with 1; work left undone does not. From an agent's shell, this never edits, runs
    commands or reviews. A message may have 100,000 characters.

    \b
    The limits of the tools, here and in the dashboard:
    list_files     300 files, and past that by folder
    read_file      600 lines or 30,000 characters a call; UTF-8 up to 20 MB
    search_files   80 lines and 10 seconds; files up to 1 MB
    run_command    no input; the first and last 6,000 characters of output

    JSON: {reply, session, skills, not_done}
    """
    caller = terminal.caller
    if autonomous or depth:
        caller.require_person("Autonomous mode" if autonomous else "A codebase review")
    if orchestrate and depth:
        raise NaseemError("Choose --orchestrate or --review, not both.")
    kind = Run.Kind.REVIEW if depth else Run.Kind.ORCHESTRATE if orchestrate else Run.Kind.CHAT
    chat = Chat(project=caller.project, worktree=_other_worktree(caller), autonomous=autonomous)
    chat.persona = persona or caller.persona
    live = runs.start(chat, _prompt(text, terminal), kind, caller, attended=False, depth=depth or "")
    _relay(live, terminal)
    run = live.run
    if not run.kept:
        erase_chats([chat.session])
    if run.state != Run.State.DONE:
        raise NaseemError(run.problem or "The run was stopped.")
    not_done = [
        f"{s.verb} {excerpt(s.subject, 200)}".strip() for s in walk(run.steps) if s.state == "unasked"
    ]
    terminal.show(
        {"reply": run.reply, "session": chat.session, "skills": run.skills, "not_done": not_done}, ""
    )
    if not_done:
        advice = "The policies ask for it" if autonomous else "Try --autonomous"
        terminal.warn(f"naseem: Not done without approval: {'; '.join(not_done)}. {advice}, or use Chat.")


def _prompt(words: tuple[str, ...], terminal: Terminal) -> str:
    typed = " ".join(word for word in words if word != "-")
    piped = terminal.stdin_text.strip("\r\n")
    if not (typed and piped):
        return typed or piped
    # Fenced, so that a log or a file is not taken for the person's own words.
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", piped))])
    return f"{typed}\n\n{fence}\n{piped}\n{fence}"


def _relay(live: Live, terminal: Terminal) -> None:
    """Prints the reply by whole lines, so that no secret goes out in halves that are not recognised."""
    printed, doing, finished = 0, "", False
    while not finished:
        finished = live.finished.wait(PRINT_EVERY_SECONDS)
        if terminal.caller.hung_up.is_set():
            live.stop()
        if terminal.format == "json":
            continue
        steps = live.run.steps
        is_writing = not finished and bool(steps) and steps[-1].kind == "text"
        text = _plan_of_review(live) + live.run.reply
        lines = redact(text[: text.rfind("\n") + 1] if is_writing else f"{text.rstrip()}\n".lstrip())
        busy = [step for step in walk(steps) if step.state == "running" and step.name]
        now = excerpt(f"{busy[-1].verb} {busy[-1].subject}", 70) if busy else ""
        if len(lines) > printed or now != doing:
            terminal.progress("")
            terminal.write(lines[printed:])
            terminal.progress(now)
            printed, doing = max(len(lines), printed), now


def _plan_of_review(live: Live) -> str:
    steps = live.run.steps
    return f"{steps[0].preview}\n\n" if live.run.kind == Run.Kind.REVIEW and steps and steps[0].steps else ""


def _other_worktree(caller: Caller) -> str:
    """Edits belong in the checkout that the person is in, though memory is filed in the main one."""
    here = Path(caller.cwd).resolve()
    top = next((folder for folder in (here, *here.parents) if os.path.exists(folder / ".git")), None)
    return str(top) if caller.project and str(top) in caller.project.other_paths else ""
