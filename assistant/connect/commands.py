"""`init`, `connect`, `disconnect` and `skill install`. None of them asks a question."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import click

from agents.adapter import Agent, Allowance
from agents.catalog import agent_named, connectable_agents
from agents.connections import connections
from assistant.connect import plans, wiring
from assistant.connect.plans import Plan
from core.errors import NaseemError
from core.home import home
from core.terminal import Group
from memory.terminal import Terminal, pass_terminal

commands = Group()
_NONE_FOUND = "No agent was found. Name one to connect it anyway: `naseem connect AGENT`."

agent_argument = click.argument("name", metavar="[AGENT]", default="")
dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
no_skill_option = click.option("--no-skill", is_flag=True, help="Leave out Naseem's SKILL.md.")
allow_option = click.option(
    "--allow-tools/--no-allow-tools",
    default=None,
    help="Let all of Naseem's tools run without asking, or none (default: `note` and `context`).",
)


@commands.command()
@no_skill_option
@allow_option
@dry_run_option
@click.pass_context
def init(context: click.Context, /, **options: bool | None) -> None:
    """Set up the data folder and connect every agent on this machine."""
    context.invoke(connect, name="", **options)


@commands.command()
@agent_argument
@no_skill_option
@allow_option
@dry_run_option
@pass_terminal
def connect(terminal: Terminal, name: str, no_skill: bool, allow_tools: bool | None, dry_run: bool) -> None:
    """Connect an agent; with no name, every one that is found.

    A settings file must be UTF-8 and under 20 MB. A SKILL.md, plugin or policy that you have edited is kept.
    Run inside an agent's shell, this lets no tool run without asking.
    """
    if allow_tools:
        terminal.caller.require_person("Pre-allowing tools")
    declined = allow_tools is False
    allow: Allowance = (
        "all" if allow_tools else "none" if declined or not terminal.caller.is_person else "noting"
    )
    step = plans.plan_connect if dry_run else partial(wiring.connect, declined=declined)
    chosen = _chosen(terminal, name, lambda agent: agent.found)
    done = [step(agent, skill=not no_skill, allow=allow) for agent in chosen]
    for plan in done:
        plan.notes += _notes_on(plan, dry_run, allow)
    closing = [f"Your memory is in {home()}. `naseem open` shows it." if done else _NONE_FOUND]
    if not allow_tools and any(plan.edits and plan.agent.allowances for plan in done):
        again = f"naseem connect {name}".strip()
        which = "other tools" if allow == "noting" else "tools"
        closing.append(
            f"Agents may ask before using Naseem's {which}. To pre-allow all: `{again} --allow-tools`."
        )
    _report(
        terminal, done, "would change" if dry_run else "connected", "already connected", "\n".join(closing)
    )


def _notes_on(plan: Plan, dry_run: bool, allow: Allowance) -> Iterator[str]:
    if dry_run:
        yield f"Each hook runs: {plan.agent.hook_command}"
    if allow == "all" and not plan.agent.allowances:
        yield f"Naseem cannot allow tools in {plan.agent.title}. Its own settings decide."
    if not dry_run and any(edit.part != "skill" for edit in plan.edits):
        yield plan.agent.next_step


@commands.command()
@agent_argument
@dry_run_option
@pass_terminal
def disconnect(terminal: Terminal, name: str, dry_run: bool) -> None:
    """Take Naseem out of an agent's settings; with no name, out of every agent's. Your memory stays."""
    step = plans.plan_disconnect if dry_run else wiring.disconnect
    recorded = connections()
    done = [
        step(agent) for agent in _chosen(terminal, name, lambda each: each.found or each.name in recorded)
    ]
    closing = "" if done else "No agent is connected."
    _report(terminal, done, "would change" if dry_run else "disconnected", "was not connected", closing)


@commands.group()
def skill() -> None:
    """Naseem's own SKILL.md, which teaches an agent to use it."""


@skill.command()
@agent_argument
@pass_terminal
def install(terminal: Terminal, name: str) -> None:
    """Install or renew it in the agents that are found. No other skill is touched.

    A copy that you have edited is kept as SKILL.md.bak.
    """
    chosen = [agent for agent in _chosen(terminal, name, lambda each: each.found) if agent.skills_folder]
    if not chosen:
        raise NaseemError("No agent that takes skills was found. Name one: `naseem skill install AGENT`.")
    _report(terminal, [wiring.install_skill(agent) for agent in chosen], "installed", "up to date", "")


def _chosen(terminal: Terminal, name: str, by_default: Callable[[Agent], bool]) -> list[Agent]:
    env = terminal.caller.environment
    if not name:
        return list(filter(by_default, connectable_agents(env)))
    if not (agent := agent_named(name, env)).servers_file:
        raise NaseemError(f"{agent.title} has nothing to connect. Its conversations are read as they are.")
    return [agent]


def _report(terminal: Terminal, done: list[Plan], changed: str, unchanged: str, closing: str) -> None:
    data: list[dict[str, Any]] = []
    paragraphs = []
    for plan in done:
        edits = [{"path": str(edit.path), "change": edit.summary} for edit in plan.edits]
        data.append(
            {"agent": plan.agent.name, "changes": edits, "notes": plan.notes, "problems": plan.problems}
        )
        outcome = "not finished" if plan.problems else changed if edits else unchanged
        lines = [f"- {edit['path']}: {edit['change']}" for edit in edits]
        paragraphs.append("\n".join([f"{plan.agent.title}: {outcome}", *lines, *plan.notes]))
    terminal.show(data, "\n\n".join([*paragraphs, closing]))
    if problems := [problem for plan in done for problem in plan.problems]:
        raise NaseemError(" ".join(problems))
