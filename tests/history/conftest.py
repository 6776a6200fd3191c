import pytest

from tests.history.lines import assistant, user, write


@pytest.fixture
def data(naseem):
    """An open data folder, for tests that call History's functions."""
    naseem.open()
    return naseem.data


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
