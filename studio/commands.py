import json

import click

from core.home import home
from core.terminal import Group
from memory.models import By
from memory.terminal import Terminal, pass_terminal
from studio import guests, notes, policies
from studio.models import GuestLink

commands = Group()


@commands.group(invoke_without_command=True)
@pass_terminal
def studio(terminal: Terminal) -> None:
    """List the studio's notes. `forget ID` removes one."""
    found = notes.all_notes()
    lines = (f"- [{n.id}] {n.kind}{' (pinned)' * n.pinned}: {n.summary} {n.detail}".rstrip() for n in found)
    terminal.show(found, "\n".join(lines) or "No studio notes yet.")


@studio.command()
@click.argument("kind", type=click.Choice(notes.KINDS))
@click.argument("summary")
@click.option("--detail", default="", help="What lies behind it.")
@pass_terminal
def add(terminal: Terminal, kind: notes.Kind, summary: str, detail: str) -> None:
    """Add a studio note.

    KIND is preference, constraint, learning or mission. The summary may have 200 characters, and the detail
    400. At most 40 notes are kept, and the oldest unpinned go first.
    """
    terminal.caller.require_person("Adding a studio note")
    change = notes.add_note(kind, summary, detail, By.YOU)
    terminal.say(f"{change.summary}. Undo: naseem undo {change.pk}" if change else "Already known.")


@studio.command()
@click.argument("name", required=False)
@click.argument("value", required=False)
@pass_terminal
def policy(terminal: Terminal, name: str | None, value: str | None) -> None:
    """Show the policies, or set one.

    \b
    risk_tolerance           low, medium or high
    approval_strictness      strict, balanced or relaxed
    publish_aggressiveness   cautious, balanced or bold
    client_tone              up to 200 characters
    """
    if name:
        if value is None:
            raise click.UsageError(f"Give a value for {name}.")
        terminal.caller.require_person("Setting a policy")
        policies.set_policy(name, value)
    lines = (f"- {each.name}: {each.value or 'none'}. {each.effect}".rstrip() for each in policies.POLICIES)
    terminal.show({each.name: each.value for each in policies.POLICIES}, "\n".join(lines))


@commands.group("guests", invoke_without_command=True)
@pass_terminal
def guest_links(terminal: Terminal) -> None:
    """List the guest links."""
    terminal.caller.require_person("Managing guests")
    links = list(GuestLink.objects.order_by("pk").values("id", "label", "sees_policies"))
    lines = (f"- {each['id']}: {each['label']}{', sees policies' * each['sees_policies']}" for each in links)
    terminal.show(links, "\n".join(lines) or "No guest links. `naseem guests invite` makes one.")


@guest_links.command()
@click.argument("label", default="")
@click.option("--policies", "sees_policies", is_flag=True, help="Let this guest see the policies too.")
@pass_terminal
def invite(terminal: Terminal, label: str, sees_policies: bool) -> None:
    """Make a link that shows the personas' profiles. It is printed once."""
    terminal.caller.require_person("Managing guests")
    link, path = guests.invite(label, sees_policies)
    _pid, port, _version = (home() / "run" / "address").read_text().split()
    url = f"http://127.0.0.1:{port}{path}"
    # Written unmasked, since the link is the secret that was asked for.
    terminal.write((json.dumps({"id": link.pk, "url": url}) if terminal.format == "json" else url) + "\n")


@guest_links.command()
@click.argument("link", metavar="ID", type=click.IntRange(1, 2**31))
@pass_terminal
def revoke(terminal: Terminal, link: int) -> None:
    """End a guest's access."""
    terminal.caller.require_person("Managing guests")
    guests.revoke(link)
    terminal.say("Revoked.")
