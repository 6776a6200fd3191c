"""The MCP server. It lists the tools itself and hands each call to the daemon."""

import json
import threading
from contextlib import suppress
from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from assistant.tool_specs import INSTRUCTIONS, TOOLS
from naseem_web import __version__
from naseem_web.client import calling, lifecycle, wire


def serve_stdio(folder: str) -> None:
    async def list_tools(_context: Any, _params: Any) -> types.ListToolsResult:
        tools = [
            types.Tool(
                name=spec.name,
                description=spec.description,
                input_schema=spec.schema,
                annotations=types.ToolAnnotations(
                    read_only_hint=spec.read_only,
                    destructive_hint=spec.name == "forget",
                    open_world_hint=False,
                ),
                # Otherwise Claude Code hides it behind a search for tools.
                _meta={"anthropic/alwaysLoad": True} if spec.name == "note" else None,
            )
            for spec in TOOLS
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        client = context.session.client_params
        about = [params.name, client.client_info.name if client else "", json.dumps(params.meta or {})]
        answer = await anyio.to_thread.run_sync(_call, folder, about, params.arguments or {})
        text = types.TextContent(type="text", text=answer[1:].decode())
        return types.CallToolResult(content=[text], is_error=answer[:1] != b"o")

    async def run() -> None:
        server = Server(
            "naseem",
            version=__version__,
            instructions=INSTRUCTIONS,
            on_list_tools=list_tools,
            on_call_tool=call_tool,
        )
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    threading.Thread(target=_warm_up, args=[folder], daemon=True).start()
    anyio.run(run)


def _warm_up(folder: str) -> None:
    # A failure to start is reported by the first call.
    with suppress(wire.DaemonError):
        lifecycle.start_daemon(folder)


def _call(folder: str, about: list[str], arguments: dict[str, Any]) -> bytes:
    try:
        calling.ready_port(folder)
        answer = b"".join(calling.call(folder, "tool", wire.pack(about, json.dumps(arguments).encode())))
    except wire.DaemonError as error:
        return f"e{error}".encode()
    return answer or b"eThe daemon stopped before it answered. Call the tool again."
