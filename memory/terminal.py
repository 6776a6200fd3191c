"""A command's console, with who is calling and from which project."""

from dataclasses import dataclass

import click

from core.terminal import Console
from memory.caller import Caller


@dataclass(kw_only=True)
class Terminal(Console):
    caller: Caller


pass_terminal = click.make_pass_decorator(Terminal)
