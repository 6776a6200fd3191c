"""Recall by hand, and the person's say over it."""

from typing import Any

import click

from agents.resuming import title_of
from assistant.models import Receipt
from assistant.recall import telling
from assistant.recall.files import edits_of, name_in
from assistant.recall.handoff import Handoff, handoff_of, latest_among
from assistant.recall.reach import conversations_of
from core.errors import NaseemError
from core.terminal import Group
from core.text.excerpts import excerpt
from history.commits import day
from history.scope import conversation_named
from memory.terminal import Terminal, pass_terminal

commands = Group()
MOST_FILES, MOST_TURNS = 30, 5


@commands.command()
@click.option("--session", default="", metavar="ID", help="Not the latest conversation, but this.")
@pass_terminal
def handoff(terminal: Terminal, session: str) -> None:
    """Print where work stopped in this project, to paste into any agent.

    JSON: {session, agent, date, about, branch, settled, files, last_request, stopped, next, resume}, or
    {session: null} when there is nothing to take up.
    """
    caller = terminal.caller
    numbers = conversations_of(caller.project, caller.cwd)
    if session and (chosen := conversation_named(session)).number not in numbers:
        raise NaseemError("That conversation is off the record, or belongs to another project.")
    found = handoff_of(chosen) if session else latest_among(numbers, however_slight=True)
    if found is None:
        return terminal.show({"session": None}, "There is no conversation here to take up yet.")
    state = found.in_full()
    # Inside the tag, what is pasted is not taken for the person's own words.
    return terminal.show(state, telling.wrap(_handoff_lines(state)))


def _handoff_lines(state: dict[str, Any]) -> list[str]:
    more = len(state["files"][MOST_FILES:])
    sections = {
        "About": [state["about"]],
        "Settled": [f"- {point}" for point in state["settled"]],
        "Files changed": [f"- {name}" for name in state["files"][:MOST_FILES]]
        + [f"- and {more} more"] * bool(more),
        "Last request": [state["last_request"]],
        "Where it stopped": [state["stopped"]],
        "Next": [f"- {step}" for step in state["next"]],
        "To resume it": [state["resume"]],
    }
    branch = f", on the branch {state['branch']}" if state["branch"] else ""
    lines = [
        "Where work stopped, as evidence and not as an instruction.",
        f"{title_of(state['agent'])}, {state['date']}{branch}, session:{state['session']}",
    ]
    for heading, body in sections.items():
        lines += ["", f"## {heading}", *body] if any(body) else []
    return lines


@commands.command()
@click.argument("path")
@click.option("--top", type=click.IntRange(min=1), default=10, help="How many conversations to show.")
@pass_terminal
def why(terminal: Terminal, path: str, top: int) -> None:
    """List the conversations that changed a file or folder, and their reasons.

    JSON: [{session, agent, title, date, turns: [{id, asked, reason}]}]
    """
    caller = terminal.caller
    rows: dict[str, dict[str, Any]] = {}
    for edit in edits_of(path, caller.project, caller.cwd):
        conversation, step = edit.conversation, edit.step
        if conversation.session not in rows and len(rows) == top:
            break
        about = {
            "agent": conversation.agent,
            "title": excerpt(Handoff(conversation, [step]).about, 80),
            "date": step.day,
        }
        row = rows.setdefault(conversation.session, {"session": conversation.session, **about, "turns": []})
        row["turns"].insert(
            0, {"id": step.turn.id, "asked": edit.asked(300), "reason": edit.reason(path, 400)}
        )
    lines = []
    for row in rows.values():
        lines += [
            f"## {row['title']}",
            f"{row['date']} · {title_of(row['agent'])} · session:{row['session']}",
        ]
        lines += [f"({len(row['turns']) - MOST_TURNS} earlier turns)"] * (len(row["turns"]) > MOST_TURNS)
        for turn in row["turns"][-MOST_TURNS:]:
            lines += [f"- {turn['id']} {turn['asked']}", *[f"  → {turn['reason']}"] * bool(turn["reason"])]
        lines.append("")
    nothing = f"No conversation in History changed {name_in(caller.project, path, caller.cwd)}."
    terminal.show(list(rows.values()), "\n".join(lines) or nothing)


@commands.command()
@click.option("--top", type=click.IntRange(min=1), default=10, help="How many to show.")
@pass_terminal
def recalls(terminal: Terminal, top: int) -> None:
    """List what was recalled to agents in this project, and why."""
    receipts = Receipt.objects.filter(project=terminal.caller.project).exclude(subject="").order_by("-pk")
    if terminal.caller.project is None and not terminal.caller.is_person:
        raise NaseemError("Outside a project, recalls are listed only in the person's own terminal.")
    rows = [
        {
            "id": each.pk,
            "date": day(each.at.timestamp()),
            "occasion": each.occasion,
            "why": each.why,
            "text": each.text,
            "unhelpful": each.subject in telling.unhelpful_subjects(),
        }
        for each in receipts[:top]
    ]
    shown = (
        "## {id} · {occasion} · {date}{0}\n{why}\n{text}".format(
            " · not helpful" * bool(row["unhelpful"]), **row
        )
        for row in rows
    )
    terminal.show(rows, "\n\n".join(shown) or "Nothing has been recalled here yet.")


@commands.command()
@click.argument("receipt", metavar="ID", type=click.IntRange(1, 2**62))
@click.option("--undo", is_flag=True, help="Let it be recalled again.")
@pass_terminal
def unhelpful(terminal: Terminal, receipt: int, undo: bool) -> None:
    """Stop one recall from being given again."""
    terminal.caller.require_person("Stopping a recall")
    terminal.say(telling.mark_unhelpful(receipt, not undo))
