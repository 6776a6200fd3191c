"""A scripted model on loopback that speaks OpenAI's Chat Completions and Responses, and Anthropic's Messages.

    model.script("Hello.", Reply(calls=[("read_file", {"path": "a.py"})]), {"as": "JSON"})
    model.otherwise = lambda request: "Fine."     # once the script has run out
    naseem.env |= model.environment("anthropic")  # before the daemon starts

Wherever a reply is wanted, a text, a dict, a Reply or a function of the Request that gives one will do.
"""

import json
import re
import threading
import uuid
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# Real names, so that calls have a price.
MODELS = {"openai": "gpt-4o-mini", "anthropic": "claude-haiku-4-5"}


@dataclass
class Reply:
    text: str = ""
    # Each is (tool name, arguments).
    calls: list = field(default_factory=list)
    # Any other status is an error, with `text` as its message.
    status: int = 200
    # The connection closes halfway through.
    broken: bool = False
    # Waited for before the reply; in a stream, halfway through it.
    hold: threading.Event | None = None
    tokens: tuple = (100, 20)


@dataclass
class Request:
    provider: str
    headers: dict
    body: dict

    @property
    def text(self):
        """Every string that was sent."""
        return "\n".join(_strings(self.body))

    @property
    def messages(self):
        return self.body.get("messages") or self.body["input"]

    @property
    def system(self):
        roles = [message for message in self.messages if message.get("role") in ("system", "developer")]
        return "\n".join(_strings([self.body.get("system"), self.body.get("instructions"), roles]))

    @property
    def last(self):
        """The latest message: the prompt, or a tool's result."""
        return "\n".join(_strings([self.messages[-1].get(name) for name in ("content", "output")]))

    @property
    def tools(self):
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", [])]


def _strings(data):
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for value in [v for k, v in data.items() if k != "type"] if isinstance(data, dict) else data:
            yield from _strings(value)


class ModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.key = uuid.uuid4().hex
        self.requests = []
        self.otherwise = Reply("Nothing is scripted.", status=500)
        self._script = deque()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def script(self, *replies):
        self._script.extend(replies)

    def environment(self, provider="openai"):
        model = f"{provider}:{MODELS[provider]}"
        return {"NASEEM_MODEL": model, "NASEEM_MODEL_URL": self.url, "NASEEM_MODEL_KEY": self.key}

    def stop(self):
        self.shutdown()
        self.server_close()

    def reply_to(self, request):
        self.requests.append(request)
        try:
            reply = self._script.popleft()
        except IndexError:
            reply = self.otherwise
        reply = reply(request) if callable(reply) else reply
        reply = json.dumps(reply) if isinstance(reply, dict) else reply
        return Reply(reply) if isinstance(reply, str) else reply


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        provider = _PATHS.get(self.path.split("?")[0])
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if provider is None:
            return self.send_error(404)
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.reply_to(Request(provider, headers, body))
        whole, stream = _FORMATS[provider]
        with suppress(ConnectionError):
            if reply.status != 200:
                error = {"type": "error", "message": reply.text or "Scripted failure."}
                self._send_json(reply, {"type": "error", "error": error})
            elif body.get("stream"):
                self._send_stream(reply, list(stream(reply, body["model"])))
            else:
                self._send_json(reply, whole(reply, body["model"]))
        return None

    def _send_json(self, reply, data):
        if reply.hold:
            reply.hold.wait(60)
        content = json.dumps(data).encode()
        self.send_response(reply.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if reply.broken else content)

    def _send_stream(self, reply, events):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        # Both formats close with three events, so this falls within the content.
        halfway = (len(events) - 3) // 2 + 1
        for number, event in enumerate(events):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event) if event else '[DONE]'}\n\n".encode())
            if number + 1 == halfway + ("type" in event):
                if reply.hold:
                    reply.hold.wait(60)
                if reply.broken:
                    return


def _words(text):
    return re.findall(r"\s*\S+|\s+", text)


def _openai(reply, model):
    calls = [
        {
            "id": uuid.uuid4().hex,
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(args)},
        }
        for name, args in reply.calls
    ]
    message = {"role": "assistant", "content": reply.text or None, "tool_calls": calls or None}
    sent, received = reply.tokens
    return {
        "id": uuid.uuid4().hex,
        "object": "chat.completion",
        "created": 1_750_000_000,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}],
        "usage": {"prompt_tokens": sent, "completion_tokens": received, "total_tokens": sent + received},
    }


def _openai_stream(reply, model):
    whole = _openai(reply, model)
    [choice] = whole["choices"]
    frame = whole | {"object": "chat.completion.chunk", "usage": None}

    def chunk(finish_reason=None, **delta):
        return frame | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}

    yield chunk(role="assistant")
    for word in _words(reply.text):
        yield chunk(content=word)
    for index, call in enumerate(choice["message"]["tool_calls"] or []):
        yield chunk(tool_calls=[call | {"index": index, "function": call["function"] | {"arguments": ""}}])
        for word in _words(call["function"]["arguments"]):
            yield chunk(tool_calls=[{"index": index, "function": {"arguments": word}}])
    yield chunk(choice["finish_reason"])
    yield frame | {"choices": [], "usage": whole["usage"]}
    yield {}


def _anthropic(reply, model):
    blocks = [{"type": "text", "text": reply.text}] if reply.text else []
    blocks += [
        {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": name, "input": args}
        for name, args in reply.calls
    ]
    return {
        "id": f"msg_{uuid.uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": blocks,
        "stop_reason": "tool_use" if reply.calls else "end_turn",
        "usage": {"input_tokens": reply.tokens[0], "output_tokens": reply.tokens[1]},
    }


def _anthropic_stream(reply, model):
    whole = _anthropic(reply, model)
    usage = whole["usage"] | {"output_tokens": 0}
    yield {"type": "message_start", "message": whole | {"content": [], "stop_reason": None, "usage": usage}}
    for index, block in enumerate(whole["content"]):
        if block["type"] == "text":
            empty = {"text": ""}
            deltas = [{"type": "text_delta", "text": word} for word in _words(block["text"])]
        else:
            empty = {"input": {}}
            words = _words(json.dumps(block["input"]))
            deltas = [{"type": "input_json_delta", "partial_json": word} for word in words]
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": whole["stop_reason"]}, "usage": whole["usage"]}
    yield {"type": "message_stop"}


def _responses(reply, model):
    text = {"type": "output_text", "text": reply.text, "annotations": []}
    items = [{"type": "message", "role": "assistant", "content": [text]}] if reply.text else []
    items += [
        {"type": "function_call", "call_id": uuid.uuid4().hex, "arguments": json.dumps(args)}
        | dict(zip(("name", "namespace"), reversed(name.split(".")), strict=False))
        for name, args in reply.calls
    ]
    sent, received = reply.tokens
    return {
        "id": f"resp_{uuid.uuid4().hex}",
        "object": "response",
        "created_at": 1_750_000_000,
        "model": model,
        "status": "completed",
        "output": [item | {"id": uuid.uuid4().hex, "status": "completed"} for item in items],
        "usage": {"input_tokens": sent, "output_tokens": received, "total_tokens": sent + received},
    }


def _responses_stream(reply, model):
    whole = _responses(reply, model)
    yield {"type": "response.created", "response": whole | {"status": "in_progress", "output": []}}
    for index, item in enumerate(whole["output"]):
        place = {"output_index": index, "item_id": item["id"], "content_index": 0}
        is_text = item["type"] == "message"
        yield {
            "type": "response.output_item.added",
            "item": item | {"content": []} if is_text else item,
            **place,
        }
        for word in _words(reply.text) if is_text else ():
            yield {"type": "response.output_text.delta", "delta": word, **place}
        yield {"type": "response.output_item.done", "item": item, **place}
    yield {"type": "response.completed", "response": whole}


_PATHS = {"/v1/chat/completions": "openai", "/v1/responses": "responses", "/v1/messages": "anthropic"}
_FORMATS = {
    "openai": (_openai, _openai_stream),
    "responses": (_responses, _responses_stream),
    "anthropic": (_anthropic, _anthropic_stream),
}
