"""What commands share. They run inside the daemon and print through a Console, never to sys.stdout."""

import difflib
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import click
import msgspec

from core.errors import NaseemError
from core.text.redaction import redact

FORMATS = ("markdown", "llm", "json")
# Escape sequences in stored text must not reach the person's terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# Fields that are meant to look random.
_IDS = ("id", "session", "batch", "fingerprint", "birthmark")
# For commands whose argument is free text, which may start with a hyphen.
FREE_TEXT = {"ignore_unknown_options": True}


@dataclass
class Console:
    stdin: bytes
    # Takes the stream (b"o" or b"e") and the text.
    send: Callable[[bytes, str], None]
    is_watched: bool = False
    format: str = "markdown"

    @property
    def stdin_text(self) -> str:
        try:
            return self.stdin.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise NaseemError("Standard input is not UTF-8 text.") from error

    def show(self, data: object, markdown: str, llm: str | None = None) -> None:
        """Print a result in the chosen format, with secrets masked."""
        if self.format == "json":
            self.send(b"o", msgspec.json.encode(masked(msgspec.to_builtins(data))).decode() + "\n")
        elif text := (llm if self.format == "llm" and llm is not None else markdown):
            self.write(redact(text).rstrip("\n") + "\n")

    def say(self, message: str) -> None:
        self.show({"message": message}, message)

    def write(self, text: str) -> None:
        """Unmasked and with no line end, for streaming."""
        self.send(b"o", _CONTROL.sub("", text))

    def warn(self, message: str) -> None:
        self.send(b"e", _CONTROL.sub("", " ".join(redact(message).splitlines())) + "\n")

    def progress(self, message: str) -> None:
        """Rewrites one line, when a person is watching. An empty message clears it."""
        if self.is_watched:
            self.send(b"e", f"\r\x1b[K{_CONTROL.sub('', message)}")


def masked(data: Any, mask: Callable[[str], str] = redact) -> Any:
    if isinstance(data, str):
        return mask(data)
    if isinstance(data, dict):
        return {key: masked(value, redact if key in _IDS else mask) for key, value in data.items()}
    return [masked(value, mask) for value in data] if isinstance(data, list | tuple) else data


def _choose_format(context: click.Context, _option: click.Parameter, value: str | None) -> None:
    if value and context.obj:
        context.obj.format = value


class Command(click.Command):
    """Takes --format."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params.append(
            click.Option(
                ["--format"],
                type=click.Choice(FORMATS),
                expose_value=False,
                callback=_choose_format,
                help="How to print the result (default: markdown).",
            )
        )

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Free text may hold words such as --force, but a misspelt option must not be filed as text."""
        if ctx.ignore_unknown_options and len(args) > 1:
            known = [name for param in self.params for name in param.opts if name.startswith("--")]
            for word in args[: args.index("--") if "--" in args else None]:
                name = word.partition("=")[0]
                unknown = re.fullmatch(r"--[\w-]+", name) and name not in known
                if unknown and (meant := difflib.get_close_matches(name, known, n=1, cutoff=0.85)):
                    raise click.UsageError(f"Did you mean {meant[0]}? If {name} is text, put -- before it.")
        return super().parse_args(ctx, args)


class Group(Command, click.Group):
    """Each package has one, named `commands`, whose members become commands of `naseem`."""

    command_class = Command
    group_class = type

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        """A group's own function is what it does with no subcommand, such as listing."""
        super().__init__(*args, **kwargs)
        if alone := self.callback:
            self.callback = lambda: None if click.get_current_context().invoked_subcommand else alone()


pass_console = click.make_pass_decorator(Console)
