import click

from memory.models import By
from memory.studio import notes, policies
from memory.terminal import Group, Terminal, pass_terminal

commands = Group()


@commands.group(invoke_without_command=True)
@click.pass_context
def studio(context: click.Context) -> None:
    """List the studio's notes. `forget ID` removes one."""
    if context.invoked_subcommand is None:
        found = notes.all_notes()
        lines = (
            f"- [{n.id}] {n.kind}{' (pinned)' * n.pinned}: {n.summary} {n.detail}".rstrip() for n in found
        )
        context.obj.show(found, "\n".join(lines) or "No studio notes yet.")


@studio.command()
@click.argument("kind", type=click.Choice(notes.KINDS))
@click.argument("summary")
@click.option("--detail", default="", help="What lies behind it.")
@pass_terminal
def add(terminal: Terminal, kind: notes.Kind, summary: str, detail: str) -> None:
    """Add a studio note."""
    terminal.caller.require_person("Adding a studio note")
    change = notes.add_note(kind, summary, detail, By.YOU)
    terminal.say(f"{change.summary}. Undo: naseem undo {change.pk}" if change else "Already known.")


@studio.command()
@click.argument("name", required=False)
@click.argument("value", required=False)
@pass_terminal
def policy(terminal: Terminal, name: str | None, value: str | None) -> None:
    """Show the policies, or set one."""
    if name:
        if value is None:
            raise click.UsageError(f"Give a value for {name}.")
        terminal.caller.require_person("Setting a policy")
        policies.set_policy(name, value)
    lines = (f"- {each.name}: {each.value or 'none'}. {each.effect}".rstrip() for each in policies.POLICIES)
    terminal.show({each.name: each.value for each in policies.POLICIES}, "\n".join(lines))
