"""ChatGPT's export."""

import re
from typing import Any

from agents.readers.content import text_of
from agents.readers.exports import ExportReader
from agents.services import Service
from core.text.words import word_set

# Custom instructions and memories, which are sent with each conversation, and progress reports.
_CONTEXT = word_set("user_editable_context model_editable_context app_pairing_content reasoning_recap")
_CITATION = re.compile("\ue200[^\ue201]*\ue201|【[^】]*†[^】]*】")
# A name that the page turns into a link.
_ENTITY = re.compile('\ue200entity\ue202\\["[^"]*", ?"([^"]*)"[^\ue201]*\ue201')


class ChatGptReader(ExportReader):
    last_call: str = ""

    @staticmethod
    def recognises(conversation: dict[str, Any]) -> bool:
        return "mapping" in conversation

    def take_conversation(self, conversation: dict[str, Any]) -> None:
        """Messages form a tree, since a prompt can be edited. The branch that was last shown is read."""
        self.session = str(conversation.get("conversation_id") or conversation["id"])
        self.set_time(conversation.get("create_time"))
        self.set_title(conversation.get("title"), 3)
        nodes, branch = conversation["mapping"], {}
        id = conversation.get("current_node") or next(reversed(nodes), None)
        while id in nodes and id not in branch:
            branch[id], id = nodes[id].get("message"), nodes[id].get("parent")
        self.take_all(filter(None, reversed(branch.values())))

    def take(self, record: Any) -> None:
        role, content = record["author"]["role"], record["content"]
        kind, metadata = content.get("content_type"), record.get("metadata") or {}
        if role == "system" or kind in _CONTEXT or metadata.get("is_visually_hidden_from_conversation"):
            return
        self.set_time(record.get("create_time"))
        self.record_id = str(record.get("id") or self.session)
        text = text_of(content.get("parts") or content.get("text") or content.get("result"))
        if role == "tool":
            self.result(self.last_call, text)
        elif kind == "thoughts":
            self.say("thought", content.get("thoughts"))
        elif role == "assistant" and (kind == "code" or record.get("recipient") not in ("all", None)):
            self.last_call = self.record_id
            self.call(self.last_call, record.get("recipient"), text)
        elif kind not in ("text", "multimodal_text"):
            self.pass_over(kind)
        elif role == "user":
            self.prompt(text)
        elif role == "assistant":
            self.say("reply", _CITATION.sub("", _ENTITY.sub(r"\1", text)))
        else:
            self.pass_over(role)


class ChatGpt(Service):
    name = "chatgpt"
    title = "ChatGPT"
    export = ChatGptReader
