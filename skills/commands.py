"""`naseem skills …`"""

from pathlib import Path

import click

from core.errors import NaseemError
from core.terminal import Group
from core.text.excerpts import excerpt
from memory import proposals
from memory.terminal import Terminal, pass_terminal
from skills import editing, library, links
from skills.importing.proposing import import_skills
from skills.review.commands import review
from skills.reviewing import review_of

commands = Group()
commands.add_command(review)


@commands.group(invoke_without_command=True)
@pass_terminal
def skills(terminal: Terminal) -> None:
    """List the skills, or import, review, switch or delete them.

    A skill's name is its folder's, and `naseem` is taken. skills/on.md lists those that are on. `triggers`,
    `keywords` and `not_for` are also read at the top level of the front matter.

    A trigger may have up to four other words among its own. A learned skill's trigger must open a request,
    and <version> in it stands for any version number.
    """
    links.keep_in_step()
    on, found = set(library.switched_on()), library.all_skills()
    rows = [
        {
            "name": skill.name,
            "description": skill.description,
            "enabled": skill.name in on,
            "projects": skill.projects,
            "triggers": skill.triggers,
            "not_for": skill.not_for,
            "problems": links.problems_of(skill),
        }
        for skill in found
    ]
    lines = []
    for skill in found:
        state = ("on" if skill.name in on else "off") + f", only in {', '.join(skill.projects)}" * bool(
            skill.projects
        )
        lines.append(f"- {skill.name} ({state}): {excerpt(skill.description)}")
        lines += [f"  {problem}" for problem in links.problems_of(skill)]
    terminal.show(rows, "\n".join(lines) or "No skills yet. `naseem skills import SOURCE` brings some in.")


@skills.command("import")
@click.argument("source")
@pass_terminal
def import_from(terminal: Terminal, source: str) -> None:
    """Propose the skills in a folder, a git repository or the URL of a SKILL.md.

    A git URL gives the default branch, without submodules. Approving installs the very bytes that you
    reviewed. A name that is taken gets a suffix from its path.
    """
    report = import_skills(source, Path(terminal.caller.cwd), terminal.caller.environment)
    refused = [f"{each.path}: {each.reason}" for each in report.skills if each.outcome == "refused"]
    if len(refused) == len(report.skills) == 1:
        raise NaseemError(f"Refused {refused[0]}")
    lines = [
        f"- {each.outcome}{f' {each.proposal} ({each.name})' if each.proposal else ''}: {each.path}"
        + f". {each.reason}" * bool(each.reason)
        for each in sorted(report.skills, key=lambda each: each.outcome == "refused")
    ]
    advice = "Nothing is installed until you approve it: review each in the Inbox or with `skills show ID`."
    waits = any(each.proposal for each in report.skills)
    terminal.show(report, "\n".join([*lines, "", str(report), *[advice] * waits]))


@skills.command()
@click.argument("proposal_id", metavar="ID", type=int)
@pass_terminal
def show(terminal: Terminal, proposal_id: int) -> None:
    """Review a proposed skill: what to look out for, then every file."""
    terminal.caller.require_person("Reading a skill that is not approved")
    if (proposal := proposals.pending().filter(pk=proposal_id).first()) is None:
        raise NaseemError(f"No proposal {proposal_id} is waiting. `naseem inbox` lists those that are.")
    reviewed = review_of(proposal)
    files = [{"path": file.path, "state": file.state, "text": file.text} for file in reviewed.files]
    data = {"name": reviewed.name, "hash": reviewed.hash, "callouts": reviewed.callouts, "files": files}
    terminal.show(data, str(reviewed))


@skills.command("on")
@click.argument("names", metavar="NAME…", nargs=-1, required=True)
@pass_terminal
def switch_on(terminal: Terminal, names: tuple[str, ...]) -> None:
    """Give skills to your agents."""
    terminal.caller.require_person("Switching a skill on")
    change = editing.switch(names, True)
    links.keep_in_step()
    clashes = [reason for name in names for reason in links.problems_of(library.named(name))]
    terminal.say("\n".join([f"{change.summary}." if change else "Already on.", *clashes]))


@skills.command("off")
@click.argument("names", metavar="NAME…", nargs=-1, required=True)
@pass_terminal
def switch_off(terminal: Terminal, names: tuple[str, ...]) -> None:
    """Hide skills from your agents. Their files stay."""
    change = editing.switch(names, False, terminal.caller.by)
    terminal.say(f"{change.summary}." if change else "Already off.")


@skills.command()
@click.argument("name")
@pass_terminal
def delete(terminal: Terminal, name: str) -> None:
    """Delete a skill. `naseem undo` brings it back."""
    terminal.caller.require_person("Deleting a skill")
    if change := editing.delete(name):
        terminal.say(f"{change.summary}. To undo: naseem undo {change.pk}")


@skills.command()
@click.argument("name")
@pass_terminal
def widen(terminal: Terminal, name: str) -> None:
    """Let a skill that was learned in one project apply in all."""
    terminal.caller.require_person("Widening a skill")
    change = editing.widen(name)
    terminal.say(
        f"{change.summary}. To undo: naseem undo {change.pk}" if change else "It already applies everywhere."
    )
