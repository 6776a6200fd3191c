"""The MCP server: JSON-RPC, a message a line. It lists the tools itself and hands each call to the daemon.

Every conversation runs one, and the official SDK would add half a second and 55 MB to each.
"""

import json
import sys
import threading
from contextlib import suppress
from typing import Any

from assistant.tool_specs import INSTRUCTIONS, TOOLS, ToolSpec
from naseem_web import __version__
from naseem_web.client import calling, lifecycle, wire

Json = dict[str, Any]

# Revisions that begin with `initialize`, and those in which each request says what it speaks.
WITH_HANDSHAKE = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]
STATELESS = ["2026-07-28"]
_META = "io.modelcontextprotocol/"
_SERVER = {"name": "naseem", "version": __version__}
_OFFER = {"capabilities": {"tools": {"listChanged": False}}, "instructions": INSTRUCTIONS}
_NOT_TO_BE_CACHED = {"cacheScope": "private", "ttlMs": 0}


class Refused(Exception):
    def __init__(self, code: int, message: str, **data: object) -> None:
        self.error = {"code": code, "message": message} | ({"data": data} if data else {})


class Server:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._client: object = None
        # The ids of requests that are neither answered nor cancelled.
        self._awaited: set[int | str] = set()
        self._writing = threading.Lock()

    def take(self, line: bytes) -> None:
        try:
            message = json.loads(line.decode(errors="replace"))
        except (ValueError, RecursionError):
            return self._send(None, error=Refused(-32700, "Parse error").error)
        match message:
            case {"id": int() | str() as id, "method": str(method)}:
                self._awaited.add(id)
                request = (id, method, message.get("params") or {})
                if method == "tools/call":
                    # A slow call must hold up neither a ping nor the next call.
                    threading.Thread(target=self._answer, args=request).start()
                else:
                    self._answer(*request)
            case {"method": "notifications/cancelled", "params": {"requestId": int() | str() as id}}:
                self._awaited.discard(id)
            case {"method": str()} | {"result": _} | {"error": _}:
                pass
            case _:
                self._send(None, error=Refused(-32600, "Invalid request").error)
        return None

    def _answer(self, id: int | str, method: str, params: object) -> None:
        try:
            outcome = {"result": self._result(method, params)}
        except Refused as refusal:
            outcome = {"error": refusal.error}
        with suppress(KeyError):
            self._awaited.remove(id)
            self._send(id, **outcome)

    def _send(self, id: int | str | None, **outcome: Json) -> None:
        with self._writing, suppress(BrokenPipeError):
            wire.write_all(1, json.dumps({"jsonrpc": "2.0", "id": id, **outcome}).encode() + b"\n")

    def _result(self, method: str, params: object) -> Json:
        if not isinstance(params, dict) or not isinstance(meta := params.get("_meta") or {}, dict):
            raise Refused(-32602, "Invalid request parameters")
        revision = meta.get(_META + "protocolVersion")
        if revision is None or method == "initialize":
            return self._after_handshake(method, params, meta)
        if revision not in STATELESS:
            raise Refused(-32022, "Unsupported protocol version", supported=STATELESS, requested=revision)
        if method == "server/discover":
            result = {"supportedVersions": STATELESS, **_OFFER}
        else:
            result = self._about_tools(method, params, meta, meta.get(_META + "clientInfo"))
        envelope = {"resultType": "complete", "_meta": {_META + "serverInfo": _SERVER}}
        return result | envelope | ({} if method == "tools/call" else _NOT_TO_BE_CACHED)

    def _after_handshake(self, method: str, params: Json, meta: Json) -> Json:
        if method == "initialize":
            self._client, asked = params.get("clientInfo"), params.get("protocolVersion")
            agreed = asked if asked in WITH_HANDSHAKE else WITH_HANDSHAKE[-1]
            return {"protocolVersion": agreed, "serverInfo": _SERVER, **_OFFER}
        return {} if method == "ping" else self._about_tools(method, params, meta, self._client)

    def _about_tools(self, method: str, params: Json, meta: Json, client: object) -> Json:
        if method == "tools/list":
            return {"tools": [*map(_described, TOOLS)]}
        if method != "tools/call":
            raise Refused(-32601, "Method not found")
        name, arguments = params.get("name"), params.get("arguments") or {}
        if not (isinstance(name, str) and name.isprintable() and isinstance(arguments, dict)):
            raise Refused(-32602, "Invalid request parameters")
        called = str(client.get("name", "")) if isinstance(client, dict) else ""
        about = [name, called if called.isprintable() else "", json.dumps(meta)]
        answer = _call(self._folder, about, arguments)
        return {"content": [{"type": "text", "text": answer[1:].decode()}], "isError": answer[:1] != b"o"}


def serve_stdio(folder: str) -> None:
    threading.Thread(target=_warm_up, args=[folder], daemon=True).start()
    server = Server(folder)
    for line in filter(bytes.strip, sys.stdin.buffer):
        server.take(line)


def _described(spec: ToolSpec) -> Json:
    hints = {"readOnlyHint": spec.read_only, "destructiveHint": spec.name == "forget", "openWorldHint": False}
    tool = {"name": spec.name, "description": spec.description, "inputSchema": spec.schema}
    # Otherwise Claude Code hides it behind a search for tools.
    meta = {"_meta": {"anthropic/alwaysLoad": True}} if spec.name == "note" else {}
    return {**tool, "annotations": hints, **meta}


def _warm_up(folder: str) -> None:
    # A failure to start is reported by the first call.
    with suppress(wire.DaemonError):
        lifecycle.start_daemon(folder)


def _call(folder: str, about: list[str], arguments: Json) -> bytes:
    try:
        calling.ready_port(folder)
        answer = b"".join(calling.call(folder, "tool", wire.pack(about, json.dumps(arguments).encode())))
    except (wire.DaemonError, OSError) as error:
        return f"e{error}".encode()
    return answer or b"eThe daemon stopped before it answered. Call the tool again."
