"""Claude.ai's export."""

from typing import Any

from agents.readers.exports import ExportReader
from agents.readers.records import blocks_of, failed_if
from agents.services import Service
from core.text.words import word_set


class ClaudeAiReader(ExportReader):
    last_call: str = ""

    @staticmethod
    def recognises(conversation: dict[str, Any]) -> bool:
        return "chat_messages" in conversation

    def take_conversation(self, conversation: dict[str, Any]) -> None:
        self.session = str(conversation["uuid"])
        self.set_time(conversation.get("created_at"))
        self.set_title(conversation.get("name"), 3)
        self.take_all(conversation["chat_messages"])

    def take(self, record: Any) -> None:
        self.set_time(record.get("created_at"))
        self.record_id = str(record.get("uuid") or self.session)
        blocks = blocks_of(record.get("content") or record.get("text"))
        if record["sender"] == "human":
            self.prompt([block for block in blocks if block.get("type") in ("text", "voice_note")])
        elif record["sender"] == "assistant":
            for place, block in enumerate(blocks):
                self._take_block(block, f"{self.record_id}/{place}")
        else:
            self.pass_over(record["sender"])

    def _take_block(self, block: dict[str, Any], place: str) -> None:
        match block.get("type"):
            case "text":
                self.say("reply", block.get("text"))
            case "thinking":
                self.say("thought", block.get("thinking"))
            case "tool_use":
                # Older exports give a call no id.
                self.last_call = str(block.get("id") or place)
                self.call(self.last_call, block.get("name"), block.get("input"))
            case "tool_result":
                call = block.get("tool_use_id") or self.last_call
                self.result(call, block.get("content"), failed_if(block.get("is_error")))
            case kind:
                self.pass_over(kind, word_set("token_budget flag image"))


class ClaudeAi(Service):
    name = "claude-ai"
    title = "Claude.ai"
    aliases = ("claude.ai",)
    export = ClaudeAiReader
