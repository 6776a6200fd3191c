"""Reads Gemini CLI's chats: a log in which a message is written again each time it grows."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from agents.readers.content import text_of
from agents.readers.gemini_parts import PartsReader
from agents.readers.records import blocks_of
from agents.readers.whole import WholeReader, document_in, notes_in
from core.text.words import word_set

# A copy is written in one go.
COPY_SECONDS = 2.0


class GeminiReader(PartsReader):
    begun: bool = False
    # To shorten its context, Gemini CLI writes the conversation again under new ids and times. A copy opens
    # with the session's context or a summary, and ends when the list of messages is set or patched.
    copying: bool = False
    # The chat was opened again, to resume or to compress it. Only the record after the next says which.
    reopened: bool = False
    undecided: dict[str, Any] = {}

    @property
    def holds_words(self) -> bool:
        return bool(self.undecided)

    @classmethod
    def for_file(cls, path: Path) -> Self:
        if path.parent.parent.name == "chats":
            return cls(session=path.parent.name, thread=path.stem, cwd=_folder_of(path.parents[2]))
        return cls(session=path.stem, cwd=_folder_of(path.parent.parent))

    def take(self, record: Any) -> None:
        if self.undecided:
            earlier, self.undecided = self.undecided, {}
            # A summary is acknowledged at once, by no model.
            if record.get("type") == "gemini" and not record.get("model"):
                self.set_time(earlier.get("timestamp"))
                self.copying = True
            else:
                self._take_message(earlier)
        reopened, self.reopened = self.reopened, False
        if reopened and record.get("type") == "user":
            self.undecided = record
        elif "$set" in record:
            self.reopened = "sessionId" in record["$set"]
            self.set_title(record["$set"].get("summary"), 3)
            if "messages" in record["$set"]:
                self.begun, self.copying = True, False
        elif "$patch" in record:
            self.copying = False
        elif "sessionId" in record and "type" not in record:
            self.take_header(record)
        elif "type" in record:
            self._take_message(record)
        else:
            self.pass_over(next(iter(record), None), word_set("$rewindTo"))

    def take_header(self, header: dict[str, Any]) -> None:
        if not self.thread:
            self.session = str(header["sessionId"])
            self.thread = self.session if header.get("kind") == "subagent" else ""
        self.set_time(header.get("startTime"))
        self.set_title(header.get("summary"), 3)

    def _take_message(self, message: dict[str, Any]) -> None:
        kind, content = message["type"], message.get("content")
        text, before = text_of(content).strip() if kind == "user" else "", self.at
        self.set_time(message.get("timestamp"))
        if text.endswith("</session_context>") or "</state_snapshot>" in text:
            self.begun, self.copying = True, self.begun
            return
        self.begun = True
        self.copying = self.copying and not message.get("model") and self.at - before < COPY_SECONDS
        if self.copying:
            return
        self.record_id = str(message.get("id") or self.session)
        if kind == "user":
            if not any("functionResponse" in part for part in blocks_of(content)):
                # Only `gemini -p` puts what the start hook gave ahead of the prompt.
                self.scripted = text.startswith("<hook_context>")
                self.take_prompt(message.get("displayContent") or content)
        elif kind == "gemini":
            self._take_answer(message)
        elif kind == "info" and text_of(content).startswith("Request cancelled"):
            self.interrupt()
        else:
            self.pass_over(kind, word_set("info error warning"))

    def _take_answer(self, message: dict[str, Any]) -> None:
        for thought in message.get("thoughts") or ():
            self.say("thought", [thought.get("subject"), thought.get("description")])
        self.take_reply(message.get("content"))
        for call in message.get("toolCalls") or ():
            self.call(call.get("id"), call.get("name"), call.get("args"))
            if call.get("status") in ("success", "error", "cancelled"):
                self.take_result(call.get("id"), call.get("result"), call["status"])


class OlderGeminiReader(WholeReader):
    """The same messages in one document. Resuming it makes a log of them, with the same ids."""

    def load(self, path: Path) -> None:
        chat, log = document_in(path), GeminiReader.for_file(path)
        if chat:
            log.take_header(chat)
            self.take_all(chat["messages"], log.take)
        self.session, self.thread, self.unknown = log.session, log.thread, log.unknown
        self.drafts, self.title, self.title_rank = log.drafts, log.title, log.title_rank


def _folder_of(project: Path) -> str:
    """The chats do not say where they were held. Their folder has a short name for it, or its hash."""
    with suppress(OSError):
        return (project / ".project_root").read_text(errors="replace").strip()
    known = notes_in(project.parent.parent / "projects.json").get("projects")
    for folder, name in known.items() if isinstance(known, dict) else ():
        if project.name in (name, hashlib.sha256(folder.encode()).hexdigest()):
            return str(folder)
    return ""
