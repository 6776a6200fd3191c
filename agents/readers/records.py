"""The reader that an adapter starts from: it says what each record holds, and the drafts are made here."""

import re
from contextlib import suppress
from typing import Any, ClassVar

from agents.messages import Detail, Kind
from agents.prompts import typed
from agents.readers.base import Draft, Reader
from agents.readers.content import clip, decoded, fingerprint, patched_files, spell_out, text_of
from agents.turn import STOPPED, Outcome

_PATH_ARGUMENTS = ("file_path", "filePath", "path", "absolute_path", "target_file")
# How agents word a call that never ran. A command's own "permission denied" is neither.
_BLOCKED = re.compile(
    r".{0,60}?(?:execution blocked|(?:blocked|denied) by (?:\w+ )?(?:hook|policy)|specified a rule which"
    rf"|{STOPPED})",
    re.IGNORECASE,
)
# What Naseem's hooks added to a result, which some agents escape.
_TOLD = re.compile(r"(?:<|&lt;)(naseem[a-z-]*)\b.*?(?:<|&lt;)/\1(?:>|&gt;)", re.DOTALL)
_DENIED = re.compile(
    r".{0,60}?user (?:has )?(?:rejected|denied|declined|did not allow|cancelled)", re.IGNORECASE
)


class RecordReader(Reader):
    """A subclass writes `take`. A message is stored once, however often the agent writes or copies it."""

    shell_tools: ClassVar[frozenset[str]] = frozenset()
    editing_tools: ClassVar[frozenset[str]] = frozenset()

    # With its time and words, this tells a message from all others. It must be the same in a copy.
    record_id: str = ""
    scripted: bool = False
    drafts: list[Draft] = []

    def take(self, record: Any) -> None:
        """Sets the time and `record_id`, then calls `prompt`, `say`, `call`, `result` or `pass_over`."""
        raise NotImplementedError

    def read(self, line: bytes) -> list[Draft]:
        try:
            self.take(decoded(line))
            return self.drafts
        finally:
            self.drafts = []

    def prompt(self, content: Any) -> None:
        """What came from the person's side. Only their own words are kept."""
        parts = content if isinstance(content, list) else [content]
        text = "\n".join(filter(None, (typed(text_of(part).strip()) for part in parts)))
        if self.thread:
            self.say("task", text)
        else:
            self.say("prompt", text, Detail(self.cwd, self.scripted))

    def say(self, kind: Kind, content: Any, detail: Detail | None = None) -> None:
        if text := text_of(content).strip():
            self._add(kind, text, detail)

    def call(self, call: object, name: object, arguments: Any) -> None:
        tool = str(name or "tool")
        if isinstance(arguments, str) and arguments.startswith("{"):
            with suppress(ValueError):
                arguments = decoded(arguments)
        given = arguments if isinstance(arguments, dict) else {}
        text, command, folder = spell_out(arguments), "", ""
        edited: tuple[str, ...] = ()
        if tool in self.shell_tools:
            command = clip(text_of(given.get("command") or given.get("commands")))
            folder = text_of(given.get("workdir") or given.get("dir_path") or given.get("directory"))
        elif tool in self.editing_tools:
            path = next(filter(None, (text_of(given.get(each)) for each in _PATH_ARGUMENTS)), "")
            edited = (path,) if path else patched_files(text)
        detail = Detail(cwd=folder, name=tool, call=str(call or ""), command=command, edited=edited)
        self._add("call", command or clip(text), detail)

    def result(self, call: object, content: Any, outcome: Outcome = "ok") -> None:
        """A failure's own words may show that the call was refused instead."""
        text = text_of(content)
        text = clip(_TOLD.sub("", text) if "/naseem-" in text else text)
        if outcome != "ok":
            outcome = "blocked" if _BLOCKED.match(text) else "denied" if _DENIED.match(text) else outcome
        self._add("result", text, Detail(call=str(call or ""), outcome=outcome))

    def interrupt(self) -> None:
        self._add("interrupt", "Interrupted", None)

    def _add(self, kind: Kind, text: str, detail: Detail | None) -> None:
        call = detail.call if detail else ""
        # Agents shorten old calls and results in place, so these go by their id where they have one.
        key = self.key_of(f"{kind}/{call if call and kind != 'feedback' else text}")
        detail = self.with_branch(kind, detail)
        self.drafts.append(Draft(self.session, kind, text, self.at, key, self.cwd, self.thread, detail))

    def key_of(self, content: str) -> int:
        return fingerprint(f"{self.record_id}/{self.at}/{content}")


def failed_if(failed: object) -> Outcome:
    return "failed" if failed else "ok"


def blocks_of(content: Any) -> list[dict[str, Any]]:
    """A message's content as blocks, where plain text is one of the type `text`."""
    blocks = content if isinstance(content, list) else [content]
    return [each if isinstance(each, dict) else {"type": "text", "text": each} for each in blocks if each]
