"""Tells open dashboards that something changed. They then fetch their page again."""

import asyncio
from typing import Any

from channels.generic.websocket import AsyncWebsocketConsumer
from channels.layers import get_channel_layer

from core import events, work

GROUP = "dashboards"
# These come just before a change. Fetching the page for each at once would hold up the change itself.
DELAYED_TOPICS: set[events.Topic] = {"conversations", "history", "notes", "files", "turn for skills"}
HELD_BACK = 0.4


class LiveConsumer(AsyncWebsocketConsumer):  # type: ignore[misc]
    groups = (GROUP,)
    open_count = 0

    async def connect(self) -> None:
        LiveConsumer.open_count += 1
        await self.accept()

    async def disconnect(self, code: int) -> None:
        LiveConsumer.open_count -= 1

    async def changed(self, event: dict[str, Any]) -> None:
        await self.send(event["topic"])


def relay_events(loop: asyncio.AbstractEventLoop) -> None:
    """The in-memory layer only works from the server's own loop, so events are handed over to it."""
    queued: set[str] = set()

    async def broadcast(topic: events.Topic) -> None:
        await asyncio.sleep(HELD_BACK if topic in DELAYED_TOPICS else work.SETTLE)
        queued.discard(topic)
        await get_channel_layer().group_send(GROUP, {"type": "changed", "topic": topic})

    def hand_over(topic: events.Topic) -> None:
        if LiveConsumer.open_count and topic not in queued:
            queued.add(topic)
            asyncio.run_coroutine_threadsafe(broadcast(topic), loop)

    events.subscribe(events.EVERYTHING, hand_over)
