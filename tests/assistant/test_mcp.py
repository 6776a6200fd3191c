import asyncio
import json
import os
import re
import signal
import subprocess

import pytest
from mcp import Client, StdioServerParameters
from mcp_types.methods import validate_server_result
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS

from tests.harness import COMMAND


@pytest.mark.daemon
def test_the_official_client_notes_corrects_searches_and_forgets(naseem):
    project, other = naseem.project(), naseem.project("other")

    async def drive():
        server = StdioServerParameters(command=COMMAND, args=["mcp"], env=naseem.env, cwd=project)
        async with Client(server) as client:

            async def call(tool, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert result.is_error == fails, result
                return result.content[0].text

            listed = await client.list_tools()
            assert len(listed.tools) <= 8
            assert len(listed.model_dump_json(exclude_none=True)) < 6000

            await call("note", text="Background jobs run on Celery", scope="project")
            naseem("wait")
            nearest = await call("note", text="Background jobs moved to Dramatiq", scope="project")
            (old,) = re.findall(r"\[(\w+)\] Background jobs run on Celery", nearest)
            assert await call("read", id=old) == "Background jobs run on Celery"
            await call("read", id=old, project=str(other), fails=True)
            await call("note", text="Background jobs moved to Dramatiq", replaces=old)
            naseem("wait")
            assert (
                (project / "naseem/memory.md")
                .read_text()
                .endswith("\n\n- Background jobs moved to Dramatiq\n")
            )
            assert "Dramatiq" in await call("context")
            assert "Dramatiq" in await call("search", query="dramatik")
            assert "Dramatiq" not in await call("context", project=str(other))

            naseem("stop")
            assert "naseem undo" in await call("forget")
            assert "Dramatiq" not in await call("context")
            assert "needs text" in await call("note", fails=True)
            assert "scope must be" in await call("note", text="x", scope="all", fails=True)

    asyncio.run(drive())


class Wire:
    """The server, spoken to a line at a time."""

    def __init__(self, server):
        self.server = server

    def write(self, line):
        self.server.stdin.write(line + b"\n")
        self.server.stdin.flush()

    def send(self, **message):
        self.write(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def read(self):
        return json.loads(self.server.stdout.readline())

    def ask(self, method, **params):
        self.send(id=method, method=method, params=params)
        answer = self.read()
        assert answer["id"] == method
        return answer.get("result", answer.get("error"))


@pytest.fixture
def wire(naseem):
    naseem.start()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([COMMAND, "mcp"], env=naseem.env, cwd=naseem.home, **pipes) as server:
        yield Wire(server)
    assert server.returncode == 0


@pytest.mark.daemon
def test_every_revision_that_the_official_library_knows_gets_answers_of_its_own_shape(wire):
    client = {"name": "any", "version": "1"}
    for revision in (*HANDSHAKE_PROTOCOL_VERSIONS, *MODERN_PROTOCOL_VERSIONS):
        if revision in HANDSHAKE_PROTOCOL_VERSIONS:
            first, envelope = "initialize", {}
            hello = wire.ask(first, protocolVersion=revision, capabilities={}, clientInfo=client)
            assert hello["protocolVersion"] == revision
            wire.send(method="notifications/initialized")
        else:
            meta = {"protocolVersion": revision, "clientCapabilities": {}, "clientInfo": client}
            first = "server/discover"
            envelope = {"_meta": {f"io.modelcontextprotocol/{name}": meta[name] for name in meta}}
            hello = wire.ask(first, **envelope)
            assert revision in hello["supportedVersions"]
        validate_server_result(first, revision, hello)
        validate_server_result("tools/list", revision, wire.ask("tools/list", **envelope))
        called = wire.ask("tools/call", name="context", arguments={}, **envelope)
        validate_server_result("tools/call", revision, called)
        assert "Name: Naseem" in called["content"][0]["text"]

    assert wire.ask("initialize", protocolVersion="2099-01-01")["protocolVersion"] == "2025-11-25"
    refusal = wire.ask("tools/list", _meta={"io.modelcontextprotocol/protocolVersion": "2099-01-01"})
    assert (refusal["code"], refusal["data"]["supported"]) == (-32022, [*MODERN_PROTOCOL_VERSIONS])


@pytest.mark.daemon
def test_a_bad_message_or_a_slow_call_holds_up_no_other(naseem, wire):
    for line, code in ((b"{not json", -32700), (b"\xff", -32700), (b"[]", -32600), (b'{"id": 1}', -32600)):
        wire.write(line)
        assert wire.read()["error"]["code"] == code
    assert wire.ask("resources/list")["code"] == -32601
    for params in ({}, {"name": "a\0b"}, {"name": "note", "arguments": "x"}, {"name": "note", "_meta": 3}):
        assert wire.ask("tools/call", **params)["code"] == -32602
    assert not wire.ask("tools/call", name="search", arguments={"query": "half \ud83d"})["isError"]

    pid = naseem.json("status")["pid"]
    os.kill(pid, signal.SIGSTOP)
    for id in (1, 2):
        wire.send(id=id, method="tools/call", params={"name": "context"})
    wire.send(method="notifications/cancelled", params={"requestId": 1})
    assert wire.ask("ping") == {}
    wire.server.stdin.close()
    os.kill(pid, signal.SIGCONT)
    assert [json.loads(line)["id"] for line in wire.server.stdout] == [2]
