import pytest

from tests.history.lines import assistant, user, write


@pytest.fixture
def data(tmp_path, monkeypatch):
    """An empty data folder, for tests that need no daemon."""
    monkeypatch.setenv("NASEEM_HOME", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def talk(naseem):
    """Appends to a Claude Code transcript: prompts and replies in turn, or whole entries."""

    def append(session, *said, cwd=None, at="2026-03-10T09:00:00Z"):
        place = {"sessionId": session, "cwd": str(cwd or naseem.home), "timestamp": at}
        entries = [
            {**((user, assistant)[turn % 2](each) if isinstance(each, str) else each), **place}
            for turn, each in enumerate(said)
        ]
        return write(naseem.home / ".claude" / "projects" / "p" / f"{session}.jsonl", *entries)

    return append
