import pytest


@pytest.fixture
def remote(tmp_path, naseem):
    naseem.git(tmp_path, "init", "-q", "--bare", "-b", "trunk", "the remote.git")
    return tmp_path / "the remote.git"


@pytest.fixture
def laptop(naseem, remote):
    naseem("remote", "add", "origin", remote)
    return naseem


@pytest.fixture
def desktop(make_naseem, remote):
    machine = make_naseem()
    machine("remote", "add", "origin", remote)
    yield machine
    assert "Traceback" not in machine.log(), machine.log()
