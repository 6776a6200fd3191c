import os

import pytest

from history.conversations import fetch_messages, outline, recent_conversations
from tests.readers.formats import FORMATS, Chat, Said

# On a whole minute, since one format has no seconds.
NEW_YEAR = 1_767_225_600


class Agent:
    """Holds a conversation in one format, and has Naseem read it."""

    def __init__(self, naseem, format):
        self.naseem, self.format = naseem, format
        shop = naseem.home / "my shop.v2"
        self.chat = Chat(shop if shop.exists() else naseem.project(shop.name))

    def say(self, prompt, reply, command="", at=None):
        at = at or NEW_YEAR + 600 * len(self.chat.turns)
        self.chat.turns.append(Said(prompt, reply, at, command))
        return self.write()

    def write(self):
        self.path = FORMATS[self.format](self.naseem.home, self.chat)
        # Two writes within one tick of the clock must not look like one.
        self.written = max(self.chat.turns[-1].at + 30, getattr(self, "written", 0) + 1)
        os.utime(self.path, (self.written, self.written))
        return self.ingest()

    def ingest(self):
        return self.naseem.json("ingest", cwd=self.chat.cwd)

    def lose_history(self):
        self.naseem("stop")
        for path in self.naseem.data.glob("history*.sqlite3*"):
            path.unlink()
        self.ingest()


def stored(*kinds):
    """The texts in History, oldest conversation first."""
    messages = (m for each in reversed(recent_conversations()) for m in fetch_messages(outline(each)))
    return [message.text for message in messages if not kinds or message.kind in kinds]


@pytest.fixture
def agent_in(naseem):
    return lambda format: Agent(naseem, format)


@pytest.fixture(params=FORMATS)
def agent(agent_in, request):
    return agent_in(request.param)
