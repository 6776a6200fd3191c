"""The tools that the built-in assistant is offered, and what stands between a call and its effect."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from agents.readers.content import clip
from assistant.briefing.compose import wrap
from assistant.tool_specs import TOOLS, ToolSpec, text
from assistant.tools import call_tool, checked_arguments
from core import config
from core.errors import ModelError, NaseemError
from core.text.redaction import has_placeholder, redact
from lessons.delivery import before_tool
from studio.chat import project_files, shell
from studio.chat.live import Live
from studio.chat.steps import Choice, State, Step
from studio.policies import needs_approval
from studio.risks import Action

RETRY_AFTER_SECONDS = 0.2
ALLOW = Choice("allow", "Allow")


class Refused(NaseemError):
    def __init__(self, state: State, message: str) -> None:
        super().__init__(message)
        self.state = state


@dataclass(frozen=True)
class Tool:
    spec: ToolSpec
    # Takes the run, the call's step and the arguments by name, and gives the answer for the model.
    use: Callable[..., str]

    @property
    def schema(self) -> dict[str, Any]:
        """Without `project`: a chat stays in its own."""
        return self.spec.schema | {"properties": self.spec.required | self.spec.optional}


def carry_out(live: Live, step: Step, tools: list[Tool], task: str = "") -> str:
    """Gives the answer for the model. `task` is the id of the persona's or reviewer's task, if any."""
    live.end_if_stopped()
    step.state = "running"
    try:
        _meet_lessons(live, step, task)
        answer, step.state = _attempt(live, step, tools), "ok"
    except ModelError:
        raise
    except (NaseemError, OSError) as error:
        answer, step.state = redact(str(error)), error.state if isinstance(error, Refused) else "failed"
    # A file's name may not be Unicode.
    answer = answer.encode(errors="replace").decode()
    # The record of a run need not hold every file that it read.
    step.text = clip(answer) if any(step.name == tool.spec.name for tool in READING) else answer
    live.changed()
    return f"{answer}\n\n{wrap([step.advice])}" if step.advice else answer


def _meet_lessons(live: Live, step: Step, task: str) -> None:
    chat = live.chat
    advice = before_tool(
        step.name, step.arguments, cwd=chat.cwd, project=chat.project, session=chat.session, subagent=task
    )
    if advice and advice.stop:
        raise Refused("blocked", advice.text)
    step.advice = advice.text if advice else ""


def _attempt(live: Live, step: Step, tools: list[Tool]) -> str:
    tool = next((each for each in tools if each.spec.name == step.name), None)
    if tool is None:
        raise NaseemError(f"There is no such tool. There are: {', '.join(each.spec.name for each in tools)}.")
    arguments = checked_arguments(step.name, tool.schema, step.arguments)
    try:
        return tool.use(live, step, **arguments)
    except Exception:
        if not tool.spec.read_only:
            raise
    live.stopping.wait(RETRY_AFTER_SECONDS)
    step.retried = True
    return tool.use(live, step, **arguments)


def choose(live: Live, step: Step, choices: list[Choice]) -> str:
    if not live.attended:
        raise Refused("unasked", "Not done: it needs the user's approval, and nobody is here to give it.")
    if not (chosen := live.ask(step, choices)):
        reason = f"Their reason: {step.feedback}" if step.feedback else "Do not try another way round it."
        raise Refused("denied", f"The user denied this. {reason}")
    return chosen


def _approve(live: Live, step: Step, action: Action) -> None:
    # Another agent that asks must not gain what its own sandbox denies it.
    if live.run.scripted or needs_approval(action, live.autonomous):
        choose(live, step, [ALLOW])


def _use_memory(live: Live, step: Step, /, **arguments: Any) -> str:
    answer = call_tool(step.name, arguments, live.caller)
    if step.name == "read" and (skill := re.match(r"skill:\s*([^/]+)", arguments["id"].strip())):
        live.follow_skill(skill[1])
    return answer


def _reading(function: Callable[..., str]) -> Callable[..., str]:
    return lambda live, _step, **arguments: function(live.chat.root, **arguments)


def _edit(live: Live, step: Step, path: str, new: str, old: str = "") -> str:
    shown = project_files.plan_edit(live.chat.root, path, new, old)
    step.preview, step.arguments["path"] = shown.diff, shown.name
    _approve(live, step, Action("edit", shown.name))
    # Planned again, so that whatever the person saved in the meantime stays.
    edit = project_files.plan_edit(live.chat.root, path, new, old)
    if edit.path != shown.path:
        raise NaseemError(f"{path} is now a different file, so it was left alone.")
    edit.write()
    return f"{'Edited' if old else 'Wrote'} {edit.name}."


def _run(live: Live, step: Step, command: str) -> str:
    if has_placeholder(command):
        raise NaseemError(f"Refused: the command {project_files.MASKED}.")
    if not command.strip() or "\0" in command:
        raise NaseemError("That is not a command.")
    _approve(live, step, Action("command", command, live.chat.root))
    live.changed()

    def watch(output: str) -> None:
        if output != step.text:
            step.text = output
            live.grew()
        live.end_if_stopped()

    seconds = config.settings().chat_command_seconds
    path = {name: value for name, value in live.asker.environment.items() if name == "PATH"}
    status, output = shell.run_command(
        command, live.chat.root, {**path, **live.caller.environment}, seconds, watch
    )
    if status != 0:
        ending = f"Timed out after {seconds:g} seconds." if status is None else f"Exit code {status}."
        raise NaseemError(f"{output}\n{ending}".lstrip())
    return output or "No output."


_PATH = text("From the project's root.")
# The briefing is in the instructions already.
MEMORY = [Tool(spec, _use_memory) for spec in TOOLS if spec.name != "context"]
READING = [
    Tool(
        ToolSpec(
            "list_files", "List the project's files, or a folder's.", {}, {"path": _PATH}, read_only=True
        ),
        _reading(project_files.list_files),
    ),
    Tool(
        ToolSpec(
            "read_file",
            "Read a project file. Each line starts with its number and a tab, which are no part of it.",
            {"path": _PATH},
            {"line": {"type": "integer", "description": "The line to start at."}},
            read_only=True,
        ),
        _reading(project_files.read_file),
    ),
    Tool(
        ToolSpec(
            "search_files",
            "Find the lines of the project that hold a text.",
            {"text": text("Plain text in any case, not a regular expression.")},
            {"path": _PATH, "glob": text("Only files that match, such as *.py.")},
            read_only=True,
        ),
        _reading(project_files.search_files),
    ),
]
ACTING = [
    Tool(
        ToolSpec(
            "edit_file",
            "Replace one passage of a file, or make a new file.",
            {"path": _PATH, "new": text("The text to put in.")},
            {"old": text("The exact text to replace, found once in the file. Omit it for a new file.")},
        ),
        _edit,
    ),
    Tool(
        ToolSpec(
            "run_command",
            "Run a shell command in the project's root. It gets no input, and nothing outlives it.",
            {"command": text("The command line.")},
        ),
        _run,
    ),
]


def tools_for(live: Live) -> list[Tool]:
    return [*MEMORY, *READING, *ACTING] if live.chat.project else [*MEMORY]
