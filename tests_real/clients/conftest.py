import json
import os
import socket
import tempfile
from pathlib import Path

import pytest

from tests.harness import Naseem
from tests_real.clients.clients import CLIENTS
from tests_real.clients.model import AgentModel


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    if "NASEEM_CLIENTS" not in os.environ or [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.fail("Clients run only where there is no network but loopback. Use tests_real/run.", False)
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(params=CLIENTS, ids=lambda kind: kind.name)
def client(request, cache, tmp_path):
    """A client with a home, a project and a model of its own. Naseem is not connected yet."""
    naseem, model = Naseem(tmp_path), AgentModel()
    # Clients make sockets here, and a socket's path must be short.
    with tempfile.TemporaryDirectory(prefix="client-") as temporary:
        client = request.param(naseem, model, cache, Path(temporary))
        yield client
        client.close()
    (tmp_path / "requests.json").write_text(json.dumps([each.body for each in model.requests], indent=1))
    naseem("stop")
    model.stop()
    assert "Traceback" not in naseem.log(), naseem.log()
