"""The task files of Cline and of its fork Roo Code, which hold the messages as the model was sent them."""

import re
from typing import Any

from agents.messages import Detail
from agents.readers.content import text_of
from agents.readers.records import blocks_of, failed_if
from agents.readers.whole import WholeReader
from core.text.words import word_set

_OWN_WORDS = re.compile(r"<(task|user_input|user_message|feedback|answer)(?: [^<>]*)?>(.*?)</\1>", re.DOTALL)
# What stands before the person's words. Anywhere else, such a tag is part of a file or of some output.
_LEAD_IN = re.compile(
    r"\s*(?:<(?:task|user_input|user_message)\b|\[TASK RESUMPTION\]|New (?:instructions|message))"
)
_FEEDBACK = re.compile(r"\s*The user (?:denied|approved|provided|has provided|is still)\b")
_RESULT = re.compile(r"\[(\w+)\b.*?\] Result:\s*", re.DOTALL)
_FAILED = re.compile(
    r"(?:failed with exit code|exited with code|Exit code:) [1-9]"
    r"|\AThe (?:tool execution failed|user denied)"
)
_THINKING = re.compile(r"<thinking>(.*?)</thinking>", re.DOTALL)
# Before models called tools natively, they wrote a call as XML, at the end of a reply.
_WRITTEN_CALL = re.compile(r"^<([a-z]+(?:_[a-z]+)+)>\s*(<.*)</\1>", re.DOTALL | re.MULTILINE)
_ARGUMENT = re.compile(r"<(\w+)>(.*?)</\1>", re.DOTALL)
# These tools speak to the person, whose answer comes back as their result.
_SPEAKING = word_set("attempt_completion ask_followup_question plan_mode_respond act_mode_respond")


class TaskReader(WholeReader):
    shell_tools = word_set("execute_command run_commands bash")
    editing_tools = word_set(
        "write_to_file replace_in_file apply_diff insert_content search_and_replace"
        " editor apply_patch edit_file"
    )
    counts_repeats = True

    # Each call's tool, by its id. A call written as XML has none, and is answered next.
    tools: dict[str, str] = {}
    written_call: str = ""

    def take_messages(self, messages: Any) -> None:
        if not isinstance(messages, list):
            raise TypeError("no list of messages")
        self.take_all(messages)
        if not any(isinstance(each, dict) and each.get("ts") for each in messages):
            self.blur_times()

    def take(self, record: Any) -> None:
        self.set_time(record.get("ts"))
        is_summary = record.get("isSummary") or (record.get("metadata") or {}).get("kind")
        if is_summary or record.get("isTruncationMarker"):
            return
        if record.get("role") == "assistant":
            for block in blocks_of(record.get("content")):
                self._take_answer(block)
        elif record.get("role") == "user":
            self._take_user(blocks_of(record.get("content")))
        else:
            self.pass_over(record.get("role") or record.get("type"), word_set("system reasoning"))

    def take_untagged(self, text: str) -> None:
        """Text on the person's side that nothing marks as theirs."""

    def _take_answer(self, block: dict[str, Any]) -> None:
        if block.get("type") == "tool_use":
            self._take_call(str(block.get("id")), str(block.get("name")), block.get("input"))
        elif block.get("type") == "text":
            text = text_of(block.get("text"))
            self.say("thought", _THINKING.findall(text))
            text = _THINKING.sub("", text)
            written = _WRITTEN_CALL.search(text)
            self.say("reply", text[: written.start()] if written else text)
            if written:
                # Named by its words, since its place changes when the start of a task is condensed.
                self.written_call = f"{self.key_of(written[0]):x}"
                arguments = {name: value.strip() for name, value in _ARGUMENT.findall(written[2])}
                self._take_call(self.written_call, written[1], arguments)
        else:
            self.say("thought", block.get("thinking") or block.get("text"))

    def _take_call(self, call: str, tool: str, arguments: Any) -> None:
        self.tools[call] = tool
        if tool in _SPEAKING:
            self.say("reply", [arguments.get(name) for name in ("result", "question", "response")])
        else:
            self.call(call, tool, arguments)

    def _take_user(self, blocks: list[dict[str, Any]]) -> None:
        texts = [text_of(block.get("text")) for block in blocks if block.get("type") == "text"]
        texts = [text for text in texts if text and not text.lstrip().startswith("<environment_details>")]
        for block in blocks:
            if block.get("type") == "tool_result":
                self._take_result(str(block.get("tool_use_id")), block.get("content"), block.get("is_error"))
            else:
                self.pass_over(block.get("type"), word_set("text image file document"))
        if texts and _RESULT.match(texts[0]):
            # The heading may be a block of its own.
            length = 2 if _RESULT.fullmatch(texts[0]) else 1
            self._take_result(self.written_call, "\n".join(texts[:length]), False)
            del texts[:length]
        for text in texts:
            if _LEAD_IN.match(text) or _FEEDBACK.match(text):
                self.prompt(_own_words(text))
            else:
                self.take_untagged(text)

    def _take_result(self, call: str, content: Any, failed: object) -> None:
        runs = [each for each in blocks_of(content) if "success" in each]
        text = text_of([[run.get("result"), run.get("error")] for run in runs] or content)
        text = text[heading.end() :] if (heading := _RESULT.match(text)) else text
        if self.tools.get(call) in _SPEAKING:
            self.prompt(_own_words(text))
            return
        said = _own_words(text) if _FEEDBACK.match(text) else ""
        failed = failed or not all(run["success"] for run in runs)
        if self.tools.get(call) in self.shell_tools or text.startswith("The "):
            failed = failed or _FAILED.search(text[:500])
        self.result(call, _OWN_WORDS.sub("", text) if said else text, failed_if(failed))
        self.say("feedback", said, Detail(call=call))


def _own_words(text: str) -> str:
    """The first: files that they mention follow."""
    found = _OWN_WORDS.search(text)
    return found[2] if found else ""
