import asyncio

import pytest
from mcp import Client, StdioServerParameters

from tests.file_server import serving
from tests.harness import COMMAND


@pytest.fixture
def served(tmp_path):
    (folder := tmp_path / "served").mkdir()
    with serving(folder) as address:
        yield folder, address


@pytest.fixture
def tools(naseem):
    """Makes each (tool, arguments) call over MCP, and returns the answers."""

    async def drive(calls):
        server = StdioServerParameters(command=COMMAND, args=["mcp"], env=naseem.env, cwd=naseem.home)
        async with Client(server) as client:
            return [(await client.call_tool(*call)).content[0].text for call in calls]

    return lambda *calls: asyncio.run(drive(calls))
