import asyncio
import json
import re
import subprocess

import pytest
from mcp import Client, StdioServerParameters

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


@pytest.mark.daemon
def test_a_client_of_the_first_protocol_revision(naseem):
    hello = {
        "protocolVersion": "2024-11-05",
        "capabilities": {},
        "clientInfo": {"name": "old", "version": "1"},
    }
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([COMMAND, "mcp"], env=naseem.env, cwd=naseem.home, **pipes) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        send(id=1, method="initialize", params=hello)
        assert json.loads(server.stdout.readline())["result"]["protocolVersion"] == "2024-11-05"
        send(method="notifications/initialized")
        send(id=2, method="tools/call", params={"name": "context", "arguments": {}})
        assert "Name: Naseem" in server.stdout.readline()
