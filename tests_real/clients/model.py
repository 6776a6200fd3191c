"""The scripted model for agents' clients. It also speaks Gemini's API."""

import json
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, replace

from tests.model_server import ModelServer, Reply, Request, _Handler

MOST_REQUESTS = 100


@dataclass
class Retry:
    """What a step gives when it cannot be taken yet."""

    meanwhile: Reply


class AgentModel(ModelServer):
    """Its steps go to the conversation itself. A client's side requests, such as for a title, get `aside`."""

    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = _AgentHandler
        self.steps, self.heard, self.asked = deque(), [], 0
        self.aside = "Scripted."
        self.is_aside = lambda request: len(tools_in(request)) < 3
        self.otherwise = self._as_if_long

    def _as_if_long(self, request):
        """Some clients compact only a conversation that they take to be long."""
        reply = self._answer(request)
        return replace(reply if isinstance(reply, Reply) else Reply(str(reply)), tokens=(30_000, 20))

    def _answer(self, request):
        if self.is_aside(request):
            return self.aside
        self.asked += 1
        step = self.steps.popleft() if self.steps else "Done."
        reply = step(request) if callable(step) else step
        if isinstance(reply, Retry) and self.asked < MOST_REQUESTS:
            self.steps.appendleft(step)
            return reply.meanwhile
        self.heard.append(request)
        return reply


def tools_in(request):
    """The names of the tools on offer. One in a namespace is `namespace.name`."""
    names = []
    for tool in request.body.get("tools") or []:
        if "functionDeclarations" in tool:
            names += [each["name"] for each in tool["functionDeclarations"]]
        elif tool.get("type") == "namespace":
            names += [f"{tool['name']}.{each['name']}" for each in tool["tools"]]
        else:
            names.append(tool.get("function", tool).get("name", ""))
    return names


class _AgentHandler(_Handler):
    def do_POST(self):
        path = self.path.split("?")[0]
        if not path.endswith("Content"):
            return super().do_POST()
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.reply_to(Request(path, {}, body))
        with suppress(ConnectionError):
            if path.endswith(":generateContent"):
                self._send_json(reply, _gemini(reply))
            else:
                self._send_stream(reply, [_gemini(reply)])
        return None


def _gemini(reply: Reply):
    parts = [{"text": reply.text}] * bool(reply.text)
    parts += [{"functionCall": {"name": name, "args": args}} for name, args in reply.calls]
    sent, received = reply.tokens
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": sent, "candidatesTokenCount": received},
    }
