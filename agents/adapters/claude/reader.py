"""Reads Claude Code's transcripts, from version 1.0 on."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import msgspec

from agents.messages import Detail, Kind
from agents.prompts import accepted_plan, typed
from agents.readers.base import Draft, Reader
from agents.readers.content import clip, fingerprint, spell_out, text_of
from agents.turn import Outcome
from core.text.words import word_set

Part = tuple[Kind, str, Detail | None]

EDITING_TOOLS = {"Edit", "MultiEdit", "Write", "NotebookEdit"}
_BOOKKEEPING = word_set("""
    agent-color agent-name agent-setting ai-title api-request api-request-blob api-request-route
    api-request-shape atis-latch attachment attribution-snapshot bridge-session call-started cost-state
    content-replacement custom-title file-history-delta file-history-snapshot frame-link last-prompt mode
    permission-mode pr-link progress relocated result started summary system tag tools-used worktree-state
""")
DENIALS = (
    "The user doesn't want to proceed",
    "The user doesn't want to take this action",
    "User rejected",
    "Permission prompt was aborted",
    "[Request interrupted by user",
)
_BLOCKED = re.compile(
    r"(?:<tool_use_error>|Error: )?(?:PreToolUse:\S+ hook|Hook PreToolUse|Claude requested permissions"
    r"|Permission (?:to use|for this) .*(?:has been|was) denied|\S+ operation blocked by hook)",
    re.DOTALL,
)
_FEEDBACK = re.compile(
    r"(?:the user said|reason for the rejection):\s*(.*?)(?:\n\s*Note: (?:(?!\n\n).)*)?\Z", re.DOTALL
)
ANSWERS = re.compile(rb'\{\s*"(?:questions|answers)"')
_COMMAND = re.compile(r"<command-name>(.*?)</command-name>", re.DOTALL)
_ARGUMENTS = re.compile(r"<command-args>(.*?)</command-args>", re.DOTALL)
_SKILL = re.compile(r"Base directory for this skill: .*?([^/\\\n]+)[/\\]?$", re.MULTILINE)


class Body(msgspec.Struct, gc=False):
    content: str | list[Any] | None = None
    model: Any = None


class Line(msgspec.Struct, rename="camel", gc=False):
    type: Any = None
    uuid: Any = None
    session_id: Any = None
    timestamp: Any = None
    cwd: str | None = None
    git_branch: Any = None
    message: Body | str | None = None
    attachment: Any = None
    is_sidechain: Any = None
    agent_id: Any = None
    is_meta: Any = None
    is_compact_summary: Any = None
    is_api_error_message: Any = None
    entrypoint: Any = None
    prompt_source: Any = None
    origin: Any = None
    forked_from: dict[str, Any] | None = None
    tool_denial_kind: Any = None
    summary: Any = None
    leaf_uuid: Any = None
    ai_title: Any = None
    custom_title: Any = None
    operation: Any = None
    content: Any = None
    tool_use_result: msgspec.Raw = msgspec.Raw()


_lines = msgspec.json.Decoder(Line)


class ClaudeReader(Reader):
    # Whether a line has named the session yet; until then the file's name stands in.
    named: bool = False
    # Lines without a uuid are told apart by their count.
    nameless: int = 0
    last_uuid: str = ""
    # What was typed during a reply and has not been handed to the agent yet, oldest first.
    queued: list[str] = []
    # Fingerprints of those handed over within this turn, which newer versions record a second time.
    handed_over: list[int] = []

    @property
    def holds_words(self) -> bool:
        return any(self.queued)

    @classmethod
    def for_file(cls, path: Path) -> Self:
        for folder in path.parents[:3] if path.stem.startswith("agent-") else path.parents[:1]:
            if folder.name == "subagents":
                return cls(session=folder.parent.name, thread=path.stem.removeprefix("agent-"))
        return cls(session=path.stem)

    @classmethod
    def copy_rank(cls, path: Path, head: bytes) -> int:
        return 2 * path.name.startswith("agent-") + (b'"forkedFrom"' in head)

    def read(self, line: bytes) -> list[Draft]:
        entry = _lines.decode(line)
        self.cwd = entry.cwd or self.cwd
        self.set_time(entry.timestamp)
        if entry.uuid:
            self.last_uuid = str(entry.uuid)
            if self.summaries:
                self.set_title(self.summaries.pop(self.last_uuid, None), 2)
        if entry.type == "assistant":
            parts = list(_assistant_parts(entry))
        elif entry.type == "user":
            parts = list(self._user_parts(entry))
        elif entry.type == "attachment" and isinstance(entry.attachment, dict):
            parts = list(self._attachment_parts(entry, entry.attachment))
        elif entry.type == "queue-operation":
            parts = list(self._queue_parts(entry))
        else:
            self._note_title(entry)
            self.pass_over(entry.type, _BOOKKEEPING)
            parts = []
        self._follow_session(entry, bool(parts))
        return self._drafts(entry, parts) if parts else []

    def _follow_session(self, entry: Line, speaks: bool) -> None:
        session = str(entry.session_id or "")
        if not session or (self.named and not speaks) or session == f"agent-{self.thread}":
            return
        if self.named and session != self.session:
            self.parent = self.session
        self.session, self.named = session, True

    def _note_title(self, entry: Line) -> None:
        self.set_title(entry.custom_title, 4)
        self.set_title(entry.ai_title, 3)
        if entry.type == "summary" and isinstance(entry.summary, str):
            if entry.leaf_uuid in (None, self.last_uuid):
                self.set_title(entry.summary, 2)
            else:
                self.summaries[str(entry.leaf_uuid)] = entry.summary

    def _drafts(self, entry: Line, parts: list[Part]) -> list[Draft]:
        thread = str(entry.agent_id or self.thread or "subagent") if self._is_subagent(entry) else ""
        uuid = str(entry.uuid or "")
        if not uuid:
            self.nameless += 1
            uuid = f"#{self.nameless}"
        if entry.forked_from:
            self.parent = str(entry.forked_from.get("sessionId") or "")
        name = _identity(self.session, thread, uuid)
        copied = (entry.forked_from or {}).get("messageUuid") or uuid
        source = _identity(self.parent, thread, str(copied)) if self.parent else name
        if not thread:
            self.branch = text_of(entry.git_branch) or self.branch
        drafts = []
        for place, (kind, text, detail) in enumerate(parts):
            detail = self.with_branch(kind, detail)
            content = f"{place}{kind}{text}"
            key = fingerprint(name + content)
            original = fingerprint(source + content) if source != name else 0
            drafts.append(Draft(self.session, kind, text, self.at, key, self.cwd, thread, detail, original))
        return drafts

    def _is_subagent(self, entry: Line) -> bool:
        return bool(entry.is_sidechain or self.thread)

    def _user_parts(self, entry: Line) -> Iterator[Part]:
        texts = []
        for block in _blocks(entry):
            if block.get("type") == "tool_result":
                yield from _result_parts(block, entry.tool_denial_kind)
                yield from _typed_answers(block, entry.tool_use_result)
            elif text := text_of(block.get("text")).strip():
                texts.append(text)
        if not texts or entry.is_compact_summary:
            return
        if texts[0].startswith("[Request interrupted by user"):
            yield "interrupt", "Interrupted", None
            del texts[0]
        elif skill := _SKILL.match(texts[0]):
            yield "skill", skill[1].strip(), None
            return
        if not entry.is_meta and _by_a_person(entry.origin) and entry.prompt_source != "system":
            self.queued, self.handed_over = [], []
            yield from self._prompt_parts(entry, texts)

    def _prompt_parts(self, entry: Line, texts: list[str]) -> Iterator[Part]:
        if texts and (plan := accepted_plan(texts[0])):
            self.set_title(plan.partition("\n")[0].lstrip("# "), 1)
            yield from (("command", "Accepted the plan", Detail(self.cwd)), ("reply", plan, None))
            return
        text = "\n".join(filter(None, map(typed, texts)))
        command = ""
        if text.startswith("<command-"):
            name, arguments = _COMMAND.search(text), _ARGUMENTS.search(text)
            command, text = name[1].strip() if name else "", arguments[1].strip() if arguments else ""
        if self._is_subagent(entry):
            if text:
                yield "task", text, None
        elif text or command:
            scripted = str(entry.entrypoint).startswith("sdk") or (
                entry.prompt_source == "sdk" and not entry.origin
            )
            yield "prompt" if text else "command", text or command, Detail(self.cwd, scripted, command)

    def _queue_parts(self, entry: Line) -> Iterator[Part]:
        """Only `remove` hands a prompt over with no record of its own; after `dequeue` one follows."""
        if entry.operation == "enqueue":
            self.queued.append(typed(text_of(entry.content)))
        elif entry.operation == "popAll":
            self.queued = []
        elif self.queued and (text := self.queued.pop(0)) and entry.operation == "remove":
            entry.uuid = f"queued at {entry.timestamp}"
            yield from self._mid_turn_parts(entry, text)

    def _mid_turn_parts(self, entry: Line, text: str) -> Iterator[Part]:
        if (mark := fingerprint(text)) in self.handed_over:
            self.handed_over.remove(mark)
        else:
            self.handed_over.append(mark)
            yield from self._prompt_parts(entry, [text])

    def _attachment_parts(self, entry: Line, attachment: dict[str, Any]) -> Iterator[Part]:
        if attachment.get("type") == "queued_command":
            by_hand = attachment.get("commandMode", "prompt") == "prompt" and not attachment.get("isMeta")
            if by_hand and _by_a_person(attachment.get("origin")):
                yield from self._mid_turn_parts(entry, typed(text_of(attachment.get("prompt"))))
        elif attachment.get("type") == "hook_blocking_error" and attachment.get("hookEvent") == "PreToolUse":
            error = attachment.get("blockingError")
            text = text_of(error.get("blockingError") if isinstance(error, dict) else error)
            yield "result", clip(text), Detail(call=str(attachment.get("toolUseID", "")), outcome="blocked")


def _identity(session: str, thread: str, uuid: str) -> str:
    """A random uuid names one message everywhere; a counter such as `u1` only within its thread."""
    return uuid if len(uuid) == 36 and len(set(uuid)) > 9 else f"{session}/{thread}/{uuid}"


def _by_a_person(origin: Any) -> bool:
    return not isinstance(origin, dict) or origin.get("kind") in ("human", "cli", None)


def _blocks(entry: Line) -> list[dict[str, Any]]:
    content = entry.message.content if isinstance(entry.message, Body) else entry.message
    blocks = content if isinstance(content, list) else [content]
    return [block if isinstance(block, dict) else {"text": block} for block in blocks]


def _assistant_parts(entry: Line) -> Iterator[Part]:
    synthetic = isinstance(entry.message, Body) and entry.message.model == "<synthetic>"
    if synthetic or entry.is_api_error_message:
        return
    for block in _blocks(entry):
        if block.get("type") == "tool_use":
            yield from _call_parts(block)
        elif thought := text_of(block.get("thinking")).strip():
            yield "thought", thought, None
        elif reply := text_of(block.get("text")).strip():
            yield "reply", reply, None


def _call_parts(block: dict[str, Any]) -> Iterator[Part]:
    name, arguments = str(block.get("name") or "tool"), block.get("input")
    given = arguments if isinstance(arguments, dict) else {}
    command = clip(text_of(given.get("command"))) if name.lower() in ("bash", "powershell", "monitor") else ""
    path = text_of(given.get("file_path") or given.get("notebook_path")) if name in EDITING_TOOLS else ""
    detail = Detail(name=name, call=str(block.get("id", "")), command=command, edited=(path,) if path else ())
    yield "call", command or clip(spell_out(arguments)), detail
    if name == "Skill" and (skill := text_of(given.get("skill") or given.get("command"))):
        yield "skill", skill, None


def _result_parts(block: dict[str, Any], denial: object) -> Iterator[Part]:
    text, call = text_of(block.get("content")), str(block.get("tool_use_id", ""))
    outcome = _outcome(text, denial) if block.get("is_error") or denial else "ok"
    said = _FEEDBACK.search(text) if outcome == "denied" else None
    yield "result", clip(text[: said.start(1)] if said else text), Detail(call=call, outcome=outcome)
    if said and (feedback := typed(said[1])):
        yield "feedback", feedback, Detail(call=call)


def _typed_answers(block: dict[str, Any], details: msgspec.Raw) -> Iterator[Part]:
    """An option that the person picked is in the agent's words; anything else they typed."""
    if not details or not ANSWERS.search(memoryview(details)[:20]):
        return
    asked = msgspec.json.decode(details)
    if not isinstance(asked, dict):
        return
    offered = {
        option.get("label") for each in asked.get("questions", ()) for option in each.get("options", ())
    }
    answers = [
        a
        for a in map(text_of, asked.get("answers", {}).values())
        if not offered.issuperset([a] if a in offered else a.split(", "))
    ]
    answers += [text_of(each.get("notes")) for each in (asked.get("annotations") or {}).values()]
    if said := typed("\n\n".join(filter(None, answers))):
        yield "feedback", said, Detail(call=str(block.get("tool_use_id", "")))


def _outcome(text: str, denial: object) -> Outcome:
    """`denied` is the person's no; `blocked` is a rule's or a hook's."""
    if denial and not text.startswith("Claude requested permissions"):
        return "denied" if denial in ("user-rejected", "interrupted", "cancelled") else "blocked"
    if text.startswith(DENIALS):
        return "denied"
    return "blocked" if _BLOCKED.match(text) else "failed"
