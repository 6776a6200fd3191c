"""A chat service on the web. Nothing of it is on this machine but an export that the person hands over."""

from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import ClassVar

from agents.adapter import Agent
from agents.catalog import kinds
from agents.readers.base import Reader, Unreadable
from agents.readers.exports import ExportReader, conversations_in


class Service(Agent):
    export: ClassVar[type[ExportReader]]

    @property
    def folder(self) -> Path:
        return self.user

    @property
    def found(self) -> bool:
        return False

    def reader_for(self, path: Path) -> type[Reader]:
        return self.export


def services() -> list[type[Service]]:
    return [kind for kind in kinds().values() if issubclass(kind, Service)]


def service_of(export: Path) -> type[Service]:
    with closing(conversations_in(export)) as conversations:
        first = [each for each, _ in islice(conversations, 3)]
    for kind in services():
        if any(isinstance(each, dict) and kind.export.recognises(each) for each in first):
            return kind
    titles = " or ".join(kind.title for kind in services())
    raise Unreadable(f"it is no export of {titles}" if first else "it holds no conversations")
