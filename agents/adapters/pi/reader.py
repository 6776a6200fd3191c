"""Reads Pi's sessions. All the branches of one share its file, and all are kept."""

import re
from pathlib import Path
from typing import Any

from agents.readers.content import text_of
from agents.readers.records import RecordReader, blocks_of, failed_if
from core.text.words import word_set

_BOOKKEEPING = word_set("""
    branch_summary compaction context_edit custom custom_message label model_change
    thinking_level_change usage
""")
_OTHER_ROLES = word_set("system bashExecution custom hookMessage branchSummary compactionSummary")
_SKILL = re.compile(r'<skill name="([^"]+)"')
_ATTACHED = re.compile(r'<file name="[^"]*">.*?</file>', re.DOTALL)


class PiReader(RecordReader):
    shell_tools = word_set("bash powershell")
    editing_tools = word_set("edit write")

    @classmethod
    def copy_rank(cls, path: Path, head: bytes) -> int:
        return b'"parentSession"' in head.partition(b"\n")[0]

    def take(self, record: Any) -> None:
        self.set_time(record.get("timestamp"))
        self.record_id = str(record.get("id") or self.cwd)
        match record.get("type"):
            case "session":
                self.session, self.cwd = str(record.get("id") or self.session), text_of(record.get("cwd"))
                self.parent = Path(text_of(record.get("parentSession"))).stem.rpartition("_")[2]
            case "session_info":
                self.set_title(record.get("name"), 3)
            case "message":
                self._take_message(record["message"])
            case kind:
                self.pass_over(kind, _BOOKKEEPING)

    def _take_message(self, message: dict[str, Any]) -> None:
        content = message.get("content")
        match message.get("role"):
            case "user":
                self.prompt(_ATTACHED.sub("", text_of(content)))
                if skill := _SKILL.match(text_of(content)):
                    self.say("skill", skill[1])
            case "assistant":
                for block in blocks_of(content):
                    self.say("thought", block.get("thinking"))
                    self.say("reply", block.get("text"))
                    if block.get("type") == "toolCall":
                        self.call(block.get("id"), block.get("name"), block.get("arguments"))
                if message.get("stopReason") == "aborted":
                    self.interrupt()
            case "toolResult":
                self.result(message.get("toolCallId"), content, failed_if(message.get("isError")))
            case role:
                self.pass_over(role, _OTHER_ROLES)
