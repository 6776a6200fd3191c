import pytest


@pytest.fixture
def data(tmp_path, monkeypatch):
    """An empty data folder, for tests that need no daemon."""
    monkeypatch.setenv("NASEEM_HOME", str(tmp_path / "data"))
    return tmp_path / "data"
