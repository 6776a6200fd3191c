import click

from core.errors import NaseemError
from core.terminal import FREE_TEXT, Group
from memory.models import Change
from memory.terminal import Terminal, pass_terminal
from studio.personas import profiles, training

commands = Group()


def _with_undo(message: str, change: Change | None) -> str:
    return f"{message} Undo: naseem undo {change.pk}" if change else "Nothing changed."


@commands.group(invoke_without_command=True)
@pass_terminal
def personas(terminal: Terminal) -> None:
    """List the personas."""
    found = [{"name": each.name, "description": each.description} for each in profiles.all_personas()]
    lines = "\n".join(f"- **{each['name']}** {each['description']}".rstrip() for each in found)
    terminal.show(found, lines or "No personas yet. `naseem personas add NAME` makes one.")


@personas.command()
@click.argument("name")
@click.option("--template", default="", help="writer, engineer, reviewer or researcher (default: blank).")
@pass_terminal
def add(terminal: Terminal, name: str, template: str) -> None:
    """Make a persona.

    Its name may have 40 characters.
    """
    terminal.caller.require_person("Making a persona")
    terminal.say(f"Made {profiles.create(name, template).key}.")


@personas.command()
@click.argument("name")
@pass_terminal
def show(terminal: Terminal, name: str) -> None:
    """Print a persona's profile."""
    persona = profiles.named(name)
    if persona.document.problem:
        raise NaseemError(persona.document.problem)
    parts = {part: [*map(profiles.words_of, entries)] for part, entries in persona.parts.items()}
    terminal.show({"name": persona.name, "parts": parts}, persona.document.text)


@personas.command(context_settings=FREE_TEXT)
@click.argument("name")
@click.argument("sample", nargs=-1, required=True)
@pass_terminal
def train(terminal: Terminal, name: str, sample: tuple[str, ...]) -> None:
    """Write Soul and Voice from sample writing. With `-`, the sample is standard input.

    The sample needs 15 words, and its first 12,000 characters are read. With no model, habits such as
    sentence length and emoji are counted.
    """
    terminal.caller.require_person("Training a persona")
    try:
        text = terminal.stdin.decode("utf-8-sig") if sample == ("-",) else " ".join(sample)
    except UnicodeDecodeError as error:
        raise NaseemError("Standard input is not UTF-8 text.") from error
    change, how = training.train(name, text)
    terminal.say(_with_undo(how, change))


@personas.command()
@click.argument("name")
@pass_terminal
def delete(terminal: Terminal, name: str) -> None:
    """Delete a persona. This can be undone."""
    terminal.caller.require_person("Deleting a persona")
    terminal.say(_with_undo("Deleted.", profiles.delete(profiles.named(name))))
