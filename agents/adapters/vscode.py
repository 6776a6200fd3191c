"""Copilot's chat in VS Code. It has nothing to connect, but runs the hooks of two other agents."""

import re
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from agents.adapter import Agent, Workplace
from agents.editors import VS_CODE, editor_folder
from agents.hooks import COMMON_HOOKS, Dialect, Hook, Json
from agents.readers.base import Store
from agents.readers.content import text_of
from agents.readers.records import failed_if
from agents.readers.whole import WholeReader, document_in, lines_in, notes_in
from core.text.words import word_set

SNAPSHOT, SET, PUSH, DELETE = range(4)
# Of a reply's `modelState`.
COMPLETE, CANCELLED, FAILED = 1, 2, 3
_PROSE = (None, "markdownContent", "inlineReference")
_BOOKKEEPING = word_set("""
    autoModeResolution clearToPreviousToolInvocation codeblockUri command confirmation elicitation
    elicitationSerialized extensions hook info markdownVuln mcpServersStarting multiDiffData notebookEditGroup
    planReview prepareToolInvocation progressMessage progressTask progressTaskSerialized pullRequest
    questionCarousel systemNotification treeData undoStop warning workspaceEdit
""")
_PARTICIPANT = re.compile(r"\A@(?:agent|workspace|vscode|terminal) ")


class ChatReader(WholeReader):
    shell_tools = word_set("run_in_terminal")
    editing_tools = word_set("edit")

    chat: dict[str, Any] = {}

    def load(self, path: Path) -> None:
        if path.suffix == ".jsonl":
            self.take_all(lines_in(path), self._patch)
        else:
            self.chat = document_in(path)
        self.session = str(self.chat.get("sessionId") or path.stem)
        workspace = notes_in(path.parent.parent / "workspace.json")
        address = urlsplit(text_of(workspace.get("folder") or workspace.get("workspace")))
        if address.scheme == "file":
            self.cwd = re.sub(r"/[^/]*\.code-workspace$", "", unquote(address.path))
        self.set_time(self.chat.get("creationDate"))
        self.set_title(self.chat.get("customTitle"), 3)
        self.take_all(self.chat.get("requests") or ())

    def _patch(self, patch: dict[str, Any]) -> None:
        if patch["kind"] == SNAPSHOT:
            self.chat = {**patch["v"]}
        elif patch["kind"] in (SET, PUSH, DELETE):
            *way, last = patch["k"]
            holder: Any = self.chat
            for step in way:
                holder = holder.setdefault(step, {}) if isinstance(holder, dict) else holder[step]
            if patch["kind"] == PUSH:
                before = (holder.get(last) if isinstance(holder, dict) else holder[last]) or []
                holder[last] = before[: patch.get("i")] + (patch.get("v") or [])
            else:
                holder[last] = patch.get("v") if patch["kind"] == SET else None
        else:
            self.pass_over(f"kind:{patch['kind']}")

    def take(self, record: Any) -> None:
        self.set_time(record.get("timestamp"))
        self.record_id = str(record.get("requestId") or self.session)
        # A button, such as Continue, sends a request too.
        if not (record.get("isSystemInitiated") or record.get("confirmation")):
            self.prompt(_PARTICIPANT.sub("", text_of(record.get("message"))))
        state = (record.get("modelState") or {}).get("value")
        has_ended = state in (COMPLETE, CANCELLED, FAILED) or record.get("isCanceled") or "result" in record
        if not has_ended and record is self.chat["requests"][-1]:
            return
        items = [item if isinstance(item, dict) else {"value": item} for item in record.get("response") or ()]
        for is_prose, run in groupby(items, lambda item: item.get("kind") in _PROSE):
            if is_prose:
                prose = "".join(map(_prose, run))
                # An edit stands between two halves of a fence.
                self.say("reply", prose if prose.strip("`\n ") else "")
            else:
                self.take_all(run, self._take_item)
        if state == CANCELLED or record.get("isCanceled"):
            self.interrupt()

    def _take_item(self, item: dict[str, Any]) -> None:
        if item["kind"] == "thinking":
            self.say("thought", item.get("value"))
        elif item["kind"] == "textEditGroup":
            self.call("", "edit", {"path": item["uri"].get("fsPath") or item["uri"].get("path")})
        elif item["kind"] == "toolInvocationSerialized":
            call, details = item.get("toolCallId"), item.get("toolSpecificData") or {}
            if command := (details.get("commandLine") or {}).get("original") or details.get("command"):
                self.call(call, "run_in_terminal", {"command": command})
                code = (details.get("terminalCommandState") or {}).get("exitCode")
                self.result(call, details.get("terminalCommandOutput"), failed_if(code))
            else:
                said = item.get("pastTenseMessage") or item.get("invocationMessage")
                self.call(call, item.get("toolId"), said.get("value") if isinstance(said, dict) else said)
        else:
            self.pass_over(item["kind"], _BOOKKEEPING)


def _prose(item: dict[str, Any]) -> str:
    if reference := item.get("inlineReference"):
        return text_of(reference.get("name") or (reference.get("uri") or reference).get("path"))
    return text_of((item.get("content") or item).get("value"))


class VsCodeHooks(Dialect):
    hooks = {**COMMON_HOOKS, "UserPromptSubmit": Hook("prompt", takes_context=False)}
    shell_tools = ChatReader.shell_tools
    editing_tools = word_set("create_file replace_string_in_file insert_edit_into_file apply_patch")
    borrows = ("claude", "copilot")

    def is_sender(self, sent: Json) -> bool:
        return "hookEventName" in sent or "/github.copilot-chat/" in str(sent.get("transcript_path")).lower()

    def translated(self, sent: Json) -> Json:
        """Some builds write these two in camel case. The transcript that it names is not the chat's own."""
        return {
            "hook_event_name": sent.get("hookEventName") or sent["hook_event_name"],
            "session_id": sent.get("sessionId") or sent.get("session_id", ""),
            "transcript_path": None,
        }


class VsCode(Agent):
    name = "vscode"
    title = "VS Code"
    program = "code"
    variables = ("XDG_CONFIG_HOME",)
    dialect = VsCodeHooks()

    @property
    def folder(self) -> Path:
        return editor_folder(self.environment, VS_CODE[0])

    def transcripts(self) -> list[Store]:
        holders = ("workspaceStorage/*/chatSessions", "globalStorage/emptyWindowChatSessions")
        return [
            Store(editor_folder(self.environment, editor), f"{holder}/*.{suffix}", ChatReader, watched=False)
            for editor in VS_CODE
            for holder in holders
            for suffix in ("json", "jsonl")
        ]

    def instruction_files(self, workplace: Workplace) -> list[Path]:
        return [folder / ".github" / "copilot-instructions.md" for folder in workplace.in_repository]
