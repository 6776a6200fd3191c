"""Starting Naseem at login, as a launchd agent or a systemd user unit."""

import os
import plistlib
import sys
from pathlib import Path

import click

from naseem_web.client import lifecycle, wire

# A service has no shell to set these: where the embedding model is kept, and how the outside is reached.
_KEPT_VARIABLES = """PATH NASEEM_PORT HF_HOME HF_HUB_CACHE HF_ENDPOINT XDG_CACHE_HOME SSL_CERT_FILE
    SSL_CERT_DIR HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy"""
_UNIT = """\
[Unit]
Description=Naseem, one memory for your AI agents

[Service]
ExecStart={command}
Environment={environment}
Restart=on-failure
RestartSec=10

[Install]
WantedBy=default.target
"""


@click.group()
def service() -> None:
    """Start Naseem at login, or no longer."""


@service.command()
def install() -> None:
    """Start Naseem at each login, and now.

    This writes ~/Library/LaunchAgents/naseem.plist or a systemd user unit, which keeps this shell's variables
    for proxies, certificates, HF_HOME and the agents' folders.
    """
    folder = wire.data_folder()
    command = [str(Path(sys.executable).with_name("naseem")), "serve", "--no-browser"]
    environment = _kept_environment() | {"NASEEM_HOME": folder}
    definition, *links = _files()
    try:
        definition.parent.mkdir(parents=True, exist_ok=True)
        # A proxy's address may hold a password.
        definition.touch()
        definition.chmod(0o600)
        definition.write_bytes((_plist if sys.platform == "darwin" else _unit)(command, environment))
        for link in links:
            link.parent.mkdir(exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(definition)
    except OSError as error:
        raise wire.DaemonError(f"{error.filename} cannot be written: {error.strerror}.") from error
    lifecycle.start_daemon(folder)
    click.echo(f"Naseem is running, and {definition} starts it at each login.")


@service.command()
def uninstall() -> None:
    """No longer start Naseem at login."""
    for path in _files():
        path.unlink(missing_ok=True)
    click.echo("Naseem no longer starts at login. Hooks and commands still start it when they need it.")


def _kept_environment() -> dict[str, str]:
    # Imported late: no other command of the client needs the adapters.
    from agents.catalog import kinds

    names = [*_KEPT_VARIABLES.split(), *(name for kind in kinds().values() for name in kind.variables)]
    return {name: os.environ[name] for name in names if name in os.environ}


def _files() -> list[Path]:
    """The definition, then the link that `systemctl enable` would make."""
    if sys.platform == "darwin":
        return [Path.home() / "Library/LaunchAgents/naseem.plist"]
    units = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd/user"
    return [units / "naseem.service", units / "default.target.wants/naseem.service"]


def _plist(command: list[str], environment: dict[str, str]) -> bytes:
    job = {"Label": "naseem", "ProgramArguments": command, "EnvironmentVariables": environment}
    return plistlib.dumps({**job, "RunAtLoad": True, "KeepAlive": {"SuccessfulExit": False}})


def _unit(command: list[str], environment: dict[str, str]) -> bytes:
    def quoted(word: str) -> str:
        return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'

    assignments = (quoted(f"{name}={value}") for name, value in environment.items())
    return _UNIT.format(command=" ".join(map(quoted, command)), environment=" ".join(assignments)).encode()
