"""Orchestration: the assistant makes a plan, and each step is a persona's own run."""

import time
from typing import Any

import msgspec

from agents.turn import Turn
from assistant.tool_specs import ToolSpec, text
from core.errors import NaseemError
from studio.chat.agent import converse, working_on
from studio.chat.instructions import instructions_for
from studio.chat.live import Live
from studio.chat.models import AGENT
from studio.chat.steps import Step
from studio.chat.toolbox import Tool, tools_for
from studio.chat.turns import calls_in
from studio.notes import for_planning
from studio.personas import profiles as personas
from studio.personas.runs import after_run

MOST_STEPS = 8

_PLANNER = (
    "You lead a studio of personas. Plan the user's request in as few steps as it needs, and call `run_plan` "
    "with them; do not do the steps yourself. Then give the user the result. The personas:"
)


class Assignment(msgspec.Struct):
    persona: str
    task: str


def instructions() -> str:
    cast = [f"- {each.name}: {each.description}" for each in personas.all_personas()]
    return "\n".join([_PLANNER, *cast, "", for_planning()]).rstrip()


def _run_plan(live: Live, plan: Step, steps: list[Any]) -> str:
    try:
        assignments = msgspec.convert(steps, list[Assignment])
    except msgspec.ValidationError as error:
        raise NaseemError(f"Each step needs a persona and a task: {error}.") from error
    if not 1 <= len(assignments) <= MOST_STEPS:
        raise NaseemError(f"A plan has 1 to {MOST_STEPS} steps.")
    plan.steps = [
        Step("task", personas.named(each.persona).name, {"text": each.task}, state="planned")
        for each in assignments
    ]
    for at, task in enumerate(plan.steps):
        with working_on(live, task):
            _hand_over(live, task, done=plan.steps[:at])
    return _outcomes(plan.steps)


def _hand_over(live: Live, task: Step, done: list[Step]) -> None:
    so_far = f"Done so far:\n\n{_outcomes(done)}\n\n" if done else ""
    prompt = (
        f"The user asked the studio: {live.run.prompt}\n\n{so_far}Do your step, and no more: {task.subject}"
    )
    briefing = instructions_for(live, task.name, task.subject)
    task.text = converse(live, task, briefing, prompt, tools_for(live))
    if not live.off_record:
        turn = Turn(agent=AGENT, session=live.chat.session, id="", at=time.time(), cwd=live.chat.cwd)
        # Scripted, since the planner wrote the task: it must not become the persona's rule.
        turn.human, turn.reply, turn.calls, turn.scripted = (
            task.subject,
            task.text,
            calls_in(task.steps),
            True,
        )
        after_run(task.name, turn)


def _outcomes(tasks: list[Step]) -> str:
    return "\n\n".join(
        f"Step {n}, {task.name}: {task.subject}\n{task.text}" for n, task in enumerate(tasks, 1)
    )


_STEP = {
    "type": "object",
    "properties": {"persona": text("Their name."), "task": text("All that they need to know to do it.")},
    "required": ["persona", "task"],
}
TOOL = Tool(
    ToolSpec(
        "run_plan",
        "Hand steps to personas, in order. Each sees the outcomes before its own, and you get them all.",
        {"steps": {"type": "array", "items": _STEP}},
    ),
    _run_plan,
)
