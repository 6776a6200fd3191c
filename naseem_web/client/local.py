"""The commands that run in the client's own process, and help for all of them."""

import json
import os

import click

from naseem_web import __version__
from naseem_web.client import lifecycle, wire
from naseem_web.client.demo import demo
from naseem_web.client.service import service


class AllCommands(click.Group):
    """Loads the daemon's commands only to describe or complete them."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({*self.commands, *_daemon_commands()})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return self.commands.get(cmd_name) or _daemon_commands().get(cmd_name)


def _daemon_commands() -> dict[str, click.Command]:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "naseem_web.settings"
    django.setup()
    from naseem_web.commands import commands

    return dict(commands.commands)


no_browser = click.option("--no-browser", is_flag=True, help="Do not open the dashboard.")
format_option = click.option(
    "--format",
    type=click.Choice(["markdown", "llm", "json"]),
    help="How to print the result (default: markdown).",
)


def _show(format: str | None, text: str, **data: object) -> None:
    click.echo(json.dumps(data) if format == "json" else text)


@click.group("naseem", cls=AllCommands, invoke_without_command=True)
@click.version_option(__version__)
@no_browser
@click.pass_context
def cli(context: click.Context, no_browser: bool) -> None:
    """One memory for all your AI agents, which you can read, correct and undo.

    With no command, runs the daemon and opens the dashboard.
    """
    if context.invoked_subcommand is None:
        context.invoke(serve, no_browser=no_browser)


@cli.command()
@no_browser
def serve(no_browser: bool) -> None:
    """Run the daemon in the foreground and open the dashboard."""
    folder = wire.data_folder()
    if port := wire.current_port(folder):
        announce(folder, port, browser=not no_browser)
        return
    lifecycle.make_folders(folder)
    if wire.address(folder):
        lifecycle.stop_daemon(folder)
    os.chdir(folder)
    mode = "--quiet" if lifecycle.in_agent_shell() else "--announce" if no_browser else "--browser"
    os.execve(lifecycle.DAEMON[0], [*lifecycle.DAEMON, mode], lifecycle.daemon_environment(folder))


def announce(folder: str, port: int, browser: bool) -> None:
    click.echo(f"Naseem is running at http://127.0.0.1:{port}/ with its data in {folder}")
    if lifecycle.in_agent_shell() or not browser:
        click.echo("Run `naseem open` in your own terminal to sign in.")
    elif not lifecycle.open_dashboard(folder, port):
        click.echo(f"No browser opened. Sign in at {lifecycle.sign_in_url(folder, port)}")


@cli.command()
@format_option
def start(format: str | None) -> None:
    """Start the daemon in the background."""
    url = f"http://127.0.0.1:{lifecycle.start_daemon(wire.data_folder())}/"
    _show(format, f"Naseem is running at {url}", url=url)


@cli.command()
@format_option
def stop(format: str | None) -> None:
    """Stop the daemon."""
    stopped = lifecycle.stop_daemon(wire.data_folder())
    _show(format, "Stopped." if stopped else "Naseem was not running.", stopped=stopped)


@cli.command("open")
@click.option("--print", "only_print", is_flag=True, help="Print the sign-in URL instead.")
@format_option
def open_(only_print: bool, format: str | None) -> None:
    """Open the dashboard, signed in."""
    if lifecycle.in_agent_shell():
        raise wire.DaemonError("Signing in is for the person, not an agent. Run it in your own terminal.")
    folder = wire.data_folder()
    port = lifecycle.start_daemon(folder)
    if only_print:
        url = lifecycle.sign_in_url(folder, port)
        _show(format, url, url=url)
    else:
        announce(folder, port, browser=True)


@cli.command()
def mcp() -> None:
    """Run the MCP server on standard input and output."""
    from naseem_web.client.mcp_server import serve_stdio

    serve_stdio(wire.data_folder())


@cli.command()
@click.option("--agent", required=True, help="Who sends the event.")
@click.option("--home", help="The data folder, for an agent that does not pass NASEEM_HOME on.")
def hook(agent: str, home: str | None) -> None:
    """Take one hook event from standard input. Always exits 0."""
    # Declared for help and completion; entry.main runs the hook without loading click.


cli.add_command(service)
cli.add_command(demo)


def run_locally(arguments: list[str]) -> int:
    try:
        return int(cli.main(arguments, "naseem", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        raise wire.DaemonError(f"Choose a command. See `{error.ctx.command_path} --help`.") from error
    except click.ClickException as error:
        raise wire.DaemonError(error.format_message()) from error
    except click.Abort:
        return 130
