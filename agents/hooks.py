"""An agent's hook events in Naseem's terms, and the dialect that most agents share: Claude Code's."""

import logging
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any, ClassVar, Literal, NamedTuple

import msgspec

from agents.failures import Failure, failure_in
from agents.readers.content import patched_files, spell_out, text_of

Moment = Literal["start", "compaction", "subagent", "prompt", "before_tool", "after_tool", "stop", "end"]
Sender = Literal["person", "script", "machine"]
Json = dict[str, Any]

# Seconds. The hook keeps far shorter limits itself; Codex allows its last one no more than 3.
_TIMEOUTS: dict[Moment, int] = {"start": 10, "end": 3}
# What agents call the arguments that lessons and recall read.
_FOLDER_ARGUMENTS = ("workdir", "dir_path", "directory", "working_directory")
_FILE_ARGUMENTS = ("file_path", "filePath", "notebook_path", "path")


class Hook(NamedTuple):
    moment: Moment
    # Narrows it to some tools or causes, in the agent's own syntax.
    matcher: str = ""
    # When the agent ignores context in this reply, the context waits for the next hook that takes it.
    takes_context: bool = True

    @property
    def timeout(self) -> int:
        return _TIMEOUTS.get(self.moment, 5)


COMMON_HOOKS = {
    "SessionStart": Hook("start"),
    "UserPromptSubmit": Hook("prompt"),
    "PreToolUse": Hook("before_tool"),
    # Context at these two would make an agent go on.
    "Stop": Hook("stop", takes_context=False),
    "SubagentStart": Hook("subagent"),
    "SessionEnd": Hook("end", takes_context=False),
}
_AFTER_TOOL = dict.fromkeys(("PostToolUse", "PostToolUseFailure"), Hook("after_tool"))


class Sent(msgspec.Struct):
    """An event as Claude Code sends it."""

    hook_event_name: str
    session_id: str = ""
    cwd: str | None = None
    transcript_path: str | None = None
    source: Any = None
    prompt: str = ""
    tool_name: str = ""
    tool_input: Any = None
    tool_response: Any = None
    error: Any = None
    is_interrupt: Any = None
    agent_id: str | None = None
    permission_mode: Any = None


class Event(msgspec.Struct, kw_only=True):
    # The agent's name for it.
    name: str
    moment: Moment
    takes_context: bool
    session: str
    subagent: str
    cwd: str
    transcript: str
    # Why a conversation starts: "resume", "fork", "clear", "compact", or anything else for a new one.
    source: str
    prompt: str
    sender: Sender
    # False when a call to `note` would cost the person a dialog, whatever they have allowed.
    can_note: bool
    tool: str
    # With a command's folder as `workdir`, and an edit's file as `file_path`.
    arguments: Any
    edited: list[str]
    failure: Failure | None


class Dialect:
    """How an agent is hooked, what it sends and what it takes for an answer."""

    # By the agent's name for each event.
    hooks: ClassVar[Mapping[str, Hook]] = {**COMMON_HOOKS, "PostToolUseFailure": Hook("after_tool")}
    shell_tools: ClassVar[Collection[str]] = ()
    editing_tools: ClassVar[Collection[str]] = ()
    # Whether it shows the person a line that a hook has for them.
    shows_notices: ClassVar[bool] = True
    notes_while_planning: ClassVar[bool] = False
    # Whether it denies a call when its hook fails.
    blocks_on_error: ClassVar[bool] = False
    # What its hooks file must hold besides the hooks.
    skeleton: ClassVar[Json] = {}
    # The agents whose hooks it runs as well, so that its events arrive under their names.
    borrows: ClassVar[tuple[str, ...]] = ()

    def entry(self, command: str, hook: Hook) -> Json:
        """One item of an event's list in the agent's settings."""
        handler = {"type": "command", "command": command, "timeout": hook.timeout}
        return {**self.matching(hook), "hooks": [handler]}

    def matching(self, hook: Hook) -> Json:
        return {"matcher": hook.matcher} if hook.matcher else {}

    def is_sender(self, sent: Json) -> bool:
        """Whether an event that came through a borrowed hook is this agent's."""
        return False

    def translated(self, sent: Json) -> Json:
        """The fields of `Sent` that this agent gives in another form."""
        return {}

    def answer(self, event: Event, context: str, notice: str) -> Json:
        reply: Json = {"systemMessage": notice} if notice else {}
        if context:
            reply["hookSpecificOutput"] = {"hookEventName": event.name, "additionalContext": context}
        return reply

    def denial(self, event: Event, reason: str) -> Json:
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": event.name, **decision}}

    def read(self, given: Json) -> Event | None:
        """None for an event that Naseem does not know, or that is not in the agent's format."""
        try:
            sent = msgspec.convert(given | self.translated(given), Sent)
        except (msgspec.DecodeError, LookupError, TypeError, AttributeError) as error:
            _warn_once(f"{type(self).__name__} cannot read an event: {error!r}")
            return None
        name = sent.hook_event_name
        if not (hook := self.hooks.get(name) or COMMON_HOOKS.get(name) or _AFTER_TOOL.get(name)):
            return None
        arguments = _with_common_names(sent.tool_input)
        has_ended = hook.moment == "after_tool" and not sent.is_interrupt
        return Event(
            name=name,
            moment="start" if hook.moment == "compaction" else hook.moment,
            takes_context=hook.takes_context,
            session=sent.session_id,
            subagent=sent.agent_id or "",
            cwd=sent.cwd or "",
            transcript=sent.transcript_path or "",
            source="compact" if hook.moment == "compaction" else text_of(sent.source),
            prompt=sent.prompt,
            sender=_sender(sent),
            can_note=self.notes_while_planning or sent.permission_mode != "plan",
            tool=sent.tool_name,
            arguments=arguments,
            edited=_files_to_edit(arguments) if sent.tool_name in self.editing_tools else [],
            failure=failure_in(arguments, sent.error, sent.tool_response) if has_ended else None,
        )


def _sender(sent: Sent) -> Sender:
    """Who sent the prompt. A timer's wake-up and an agent's task for its subagent arrive as prompts too."""
    if sent.agent_id or sent.source not in (None, "user", "sdk"):
        return "machine"
    return "script" if sent.source == "sdk" else "person"


def _with_common_names(arguments: Any) -> Any:
    if not isinstance(arguments, dict):
        return arguments
    common = {"workdir": _FOLDER_ARGUMENTS, "file_path": _FILE_ARGUMENTS, "input": ("patchText",)}
    return arguments | {
        name: arguments[own] for name, names in common.items() for own in names if arguments.get(own)
    }


def _files_to_edit(arguments: Any) -> list[str]:
    if isinstance(arguments, dict) and (path := text_of(arguments.get("file_path"))):
        return [] if "\0" in path else [path]
    return list(patched_files(spell_out(arguments)))


@lru_cache(maxsize=32)
def _warn_once(message: str) -> None:
    logging.getLogger(__name__).warning(message)
