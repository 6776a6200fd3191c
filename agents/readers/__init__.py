"""One reader per agent. Each turns transcript lines into drafts of messages."""

from agents.readers.base import Reader
from agents.readers.claude import ClaudeReader
from agents.readers.codex import CodexReader

READERS: dict[str, type[Reader]] = {"claude": ClaudeReader, "codex": CodexReader}
