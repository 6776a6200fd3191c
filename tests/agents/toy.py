"""A whole agent in one file. The contract test puts it among the adapters, and changes nothing else."""

from pathlib import Path

from agents.adapter import Agent
from agents.hooks import Dialect, Hook
from agents.readers.base import Store
from agents.readers.records import RecordReader


class ToyReader(RecordReader):
    @classmethod
    def for_file(cls, path):
        return cls(session=path.stem)

    def take(self, record):
        self.set_time(record["at"])
        self.cwd = record["in"]
        self.prompt(record["asked"])
        self.say("reply", record["answered"])


class ToyHooks(Dialect):
    hooks = {
        "hello": Hook("start"),
        "asked": Hook("prompt"),
        "may": Hook("before_tool"),
        "did": Hook("after_tool"),
        "done": Hook("stop", takes_context=False),
    }
    shell_tools = ("Bash",)


class Toy(Agent):
    name = "toy"
    title = "Toy"
    variables = ("TOY_HOME",)
    shell_marks = ("IN_TOY",)
    dialect = ToyHooks()

    @property
    def folder(self) -> Path:
        return self.moved_by("TOY_HOME", self.user / ".toy")

    @property
    def hooks_file(self) -> Path:
        return self.folder / "toy.json"

    servers_file = hooks_file

    def transcripts(self):
        return [Store(self.folder, "*.jsonl", ToyReader)]
