"""One reader per agent. Each turns transcript lines into drafts of messages."""

from history.readers.base import Reader
from history.readers.claude import ClaudeReader
from history.readers.codex import CodexReader

READERS: dict[str, type[Reader]] = {"claude": ClaudeReader, "codex": CodexReader}
