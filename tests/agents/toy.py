"""A whole agent in one file. The contract test puts it among the adapters, and changes nothing else."""

from pathlib import Path

from agents.adapter import Agent
from agents.hooks import Dialect, Hook
from agents.readers.base import Store
from agents.readers.records import RecordReader, failed_if


class ToyReader(RecordReader):
    # Lessons are learned from the calls of these tools.
    shell_tools = frozenset({"Bash"})

    def take(self, record):
        """One line of a transcript, whose file is named after its conversation."""
        self.set_time(record["at"])
        self.cwd = record["in"]
        self.prompt(record["asked"])
        for number, ran in enumerate(record.get("ran", ())):
            call = f"{self.at}/{number}"
            self.call(call, "Bash", {"command": ran["command"]})
            self.result(call, ran["output"], failed_if(ran["status"]))
        self.say("reply", record["answered"])


class ToyHooks(Dialect):
    # The agent's names for the moments at which it runs a hook.
    hooks = {
        "hello": Hook("start"),
        "asked": Hook("prompt"),
        "may": Hook("before_tool"),
        "did": Hook("after_tool"),
        # The agent would not read an answer here, so what there is to tell waits for the next hook.
        "done": Hook("stop", takes_context=False),
    }
    # Lessons are given, and may stop a call, before these tools.
    shell_tools = ("Bash",)


class Toy(Agent):
    name = "toy"
    title = "Toy"
    # The variables that move its folder.
    variables = ("TOY_HOME",)
    # Set in the shell of its commands, so that they cannot pass for the person's.
    shell_marks = ("IN_TOY",)
    dialect = ToyHooks()

    @property
    def folder(self) -> Path:
        return self.moved_by("TOY_HOME", self.user / ".toy")

    @property
    def hooks_file(self) -> Path:
        return self.folder / "toy.json"

    # Where its MCP servers are listed. An agent without this is only read, and cannot be connected.
    servers_file = hooks_file

    def transcripts(self):
        return [Store(self.folder, "*.jsonl", ToyReader)]
