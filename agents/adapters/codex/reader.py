"""Reads Codex's rollouts: unwrapped, wrapped and paginated."""

import re
from pathlib import Path
from typing import Any, Self

import msgspec

from agents.adapters.codex.tools import arguments_of, describe_call, read_output
from agents.messages import Detail, Kind
from agents.prompts import typed
from agents.readers.base import Draft, Reader
from agents.readers.content import clip, fingerprint, text_of
from agents.turn import Outcome
from core.text.words import word_set

CALLS = {"function_call", "custom_tool_call", "local_shell_call", "web_search_call", "tool_search_call"}
OUTPUTS = {"function_call_output", "custom_tool_call_output", "local_shell_call_output"}
_BOOKKEEPING = word_set("""
    agent_message compacted compaction ghost_snapshot image_generation_call inter_agent_communication
    inter_agent_communication_metadata state token_usage_record tool_search_output world_state
""")
# Codex copies another agent's conversation under new dates. History has it from that agent's own file.
IMPORTED_TURN = "external-import-turn-"
_THREAD_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_CWD = re.compile(r"<cwd>(.*?)</cwd>|Current working directory: (.+)")
_SKILL = re.compile(r"<skill>\s*<name>(.*?)</name>")
_lines = msgspec.json.Decoder(dict[str, Any])


class CodexReader(Reader):
    # The first header identifies the file; later ones belong to the threads it was forked from.
    identified: bool = False
    scripted: bool = False
    first_own_ordinal: int = 0
    # Messages have no ids and a fork copies them with new times. So each key is chained from the one
    # before, starting at the oldest ancestor and the turn: a copy repeats the chain of its original.
    ancestor: str = ""
    turn: str = ""
    chain: int = 0
    # Events repeat the model's messages, and count only in a file that has nothing else.
    has_items: bool = False
    last_event: int = 0
    # An outcome that an event reported ahead of the output of a script.
    reported: Outcome = "ok"
    # The call that started each process that is still running, and that each poll belongs to.
    processes: dict[str, str] = {}
    polls: dict[str, str] = {}

    @classmethod
    def for_file(cls, path: Path) -> Self:
        named = _THREAD_ID.search(path.name)
        session = named[0] if named else path.name.partition(".jsonl")[0]
        return cls(session=session, ancestor=session)

    @classmethod
    def copy_rank(cls, path: Path, head: bytes) -> int:
        return re.search(rb'"forked_from_id": ?"', head) is not None

    def read(self, line: bytes) -> list[Draft]:
        entry = _lines.decode(line)
        self.set_time(entry.get("timestamp"))
        kind, payload = entry.get("type"), entry.get("payload", entry)
        if not isinstance(payload, dict):
            return []
        if kind == "session_meta" or (kind is None and "id" in entry):
            self._header(payload)
        elif self.first_own_ordinal and entry.get("ordinal", self.first_own_ordinal) < self.first_own_ordinal:
            pass
        elif kind == "turn_context":
            self.cwd = text_of(payload.get("cwd")) or self.cwd
            self._start_turn(payload)
        elif kind in ("event_msg", "response_item") or payload is entry:
            drafts = self._event(payload) if kind == "event_msg" else self._item(payload)
            return [] if self.turn.startswith(IMPORTED_TURN) else drafts
        else:
            self.pass_over(kind, _BOOKKEEPING)
        return []

    def _header(self, header: dict[str, Any]) -> None:
        own = str(header.get("id") or self.session)
        if not self.chain:
            self.ancestor = str(header.get("forked_from_id") or own)
        if self.identified:
            return
        self.identified, self.session, self.cwd = True, own, text_of(header.get("cwd"))
        self.set_time(header.get("timestamp"))
        if isinstance(git := header.get("git"), dict):
            self.branch = text_of(git.get("branch"))
        source = header.get("source")
        self.scripted = source in ("exec", "mcp") or header.get("originator") == "codex_exec"
        self.first_own_ordinal = int(header.get("subagent_history_start_ordinal") or 0)
        if isinstance(source, dict) and "subagent" in source:
            spawn = source["subagent"].get("thread_spawn", {}) if isinstance(source["subagent"], dict) else {}
            owners = (header.get("session_id"), spawn.get("parent_thread_id"), header.get("parent_thread_id"))
            self.session = next((str(owner) for owner in owners if owner and owner != own), own)
            self.thread = own
        else:
            self.parent = str(header.get("forked_from_id") or "")

    def _start_turn(self, payload: dict[str, Any]) -> None:
        turn = str(payload.get("turn_id") or self.turn)
        if turn != self.turn:
            self.turn, self.chain = turn, fingerprint(self.ancestor + turn)

    def _draft(self, kind: Kind, text: str, detail: Detail | None = None) -> Draft:
        self.chain = fingerprint(f"{self.chain or self.ancestor}{kind}{text}")
        # A subagent's task is its parent's prompt when inherited, so the two share a key.
        if kind == "prompt" and self.thread:
            kind, detail = "task", None
        detail = self.with_branch(kind, detail)
        return Draft(self.session, kind, text, self.at, self.chain, self.cwd, self.thread, detail)

    def _spoken(self, kind: Kind, text: str, *, in_event: bool = False) -> list[Draft]:
        if not (text := text.strip()) or (in_event and self.has_items):
            return []
        twin, self.last_event = self.last_event, fingerprint(text) if in_event else 0
        if twin and not in_event and twin == fingerprint(text):
            return []
        return [self._draft(kind, text, Detail(self.cwd, self.scripted) if kind == "prompt" else None)]

    def _event(self, event: dict[str, Any]) -> list[Draft]:
        match event.get("type"):
            case "task_started" | "turn_started":
                self._start_turn(event)
            case "user_message":
                return self._spoken("prompt", typed(text_of(event.get("message"))), in_event=True)
            case "agent_message":
                return self._spoken("reply", text_of(event.get("message")), in_event=True)
            case "turn_aborted" if event.get("reason", "interrupted") == "interrupted":
                return [self._draft("interrupt", "Interrupted")]
            case "thread_name_updated":
                self.set_title(event.get("thread_name"), 3)
            case "item_completed" if isinstance(item := event.get("item"), dict):
                if item.get("type") in ("CommandExecution", "FileChange"):
                    failed = item.get("exit_code") or item.get("status") == "failed"
                    declined = item.get("status") == "declined"
                    self.reported = "denied" if declined else "failed" if failed else self.reported
        return []

    def _item(self, item: dict[str, Any]) -> list[Draft]:
        kind = str(item.get("type"))
        if kind == "message":
            self.has_items = True
            if item.get("role") == "assistant":
                return self._spoken("reply", text_of(item.get("content")))
            return self._user_message(item) if item.get("role") == "user" else []
        if kind == "reasoning":
            thought = (text_of(item.get("summary")) or text_of(item.get("content"))).strip()
            return [self._draft("thought", thought)] if thought else []
        if kind in CALLS:
            return self._call(item)
        if kind in OUTPUTS:
            return self._output(item)
        self.pass_over(item.get("type") or item.get("record_type"), _BOOKKEEPING)
        return []

    def _user_message(self, item: dict[str, Any]) -> list[Draft]:
        content = item.get("content")
        parts = [text_of(part).strip() for part in (content if isinstance(content, list) else [content])]
        labels = (item.get("internal_chat_message_metadata_passthrough") or {}).get("content_item_kinds")
        if not labels or len(labels) != len(parts):
            labels = ["user.text"] * len(parts)
        skills, requests = [], []
        for part, label in zip(parts, labels, strict=True):
            if skill := _SKILL.match(part):
                skills.append(skill[1])
            elif part.startswith("<environment_context>") and (cwd := _CWD.search(part)):
                self.cwd = self.cwd or cwd[1] or cwd[2]
            if label == "user.text":
                requests.append(typed(part))
        prompt = self._spoken("prompt", "\n".join(filter(None, requests)))
        return prompt + [self._draft("skill", name) for name in skills]

    def _call(self, item: dict[str, Any]) -> list[Draft]:
        self.reported = "ok"
        arguments = arguments_of(item)
        text, detail = describe_call(item, arguments)
        if detail.name == "write_stdin" and isinstance(arguments, dict) and not arguments.get("chars"):
            started_by = self.processes.pop(str(arguments.get("session_id")), None)
            if started_by:
                self.polls[detail.call] = started_by
                return []
        return [self._draft("call", text, detail)]

    def _output(self, item: dict[str, Any]) -> list[Draft]:
        call = str(item.get("call_id", ""))
        call = self.polls.pop(call, call)
        output = read_output(item.get("output"))
        if output.process:
            self.processes[output.process] = call
        outcome = self.reported if self.reported == "denied" or not output.outcome else output.outcome
        self.reported = "ok"
        return [self._draft("result", clip(output.text), Detail(call=call, outcome=outcome))]
