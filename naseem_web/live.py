"""Tells open dashboards when something changed. They fetch their page again if it is older than that."""

import asyncio
import time
from collections.abc import Callable
from typing import Any

from channels.generic.websocket import AsyncWebsocketConsumer
from channels.layers import get_channel_layer
from django.http import HttpRequest, HttpResponse

from core import events, work

GROUP = "dashboards"
# These come just before a change. Fetching the page for each at once would hold up the change itself.
DELAYED_TOPICS: set[events.Topic] = {"conversations", "history", "notes", "files", "turn for skills"}
HELD_BACK = 0.4


def _now() -> int:
    """In microseconds, which JavaScript can count exactly."""
    return time.monotonic_ns() // 1000


def date_pages(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Middleware. A page shows every change that was published before its view began."""

    def dated(request: HttpRequest) -> HttpResponse:
        request.META["began_at"] = _now()
        return get_response(request)

    return dated


class LiveConsumer(AsyncWebsocketConsumer):  # type: ignore[misc]
    groups = (GROUP,)
    open_count = 0
    last_change = _now()

    async def connect(self) -> None:
        LiveConsumer.open_count += 1
        await self.accept()
        await self.send(str(self.last_change))

    async def disconnect(self, code: int) -> None:
        LiveConsumer.open_count -= 1

    async def changed(self, event: dict[str, Any]) -> None:
        await self.send(str(event["at"]))


def relay_events(loop: asyncio.AbstractEventLoop) -> None:
    """The in-memory layer only works from the server's own loop, so events are handed over to it."""
    # When each topic that is still to be sent was last published.
    queued: dict[str, int] = {}

    async def broadcast(topic: events.Topic) -> None:
        await asyncio.sleep(HELD_BACK if topic in DELAYED_TOPICS else work.SETTLE)
        at = queued.pop(topic)
        await get_channel_layer().group_send(GROUP, {"type": "changed", "at": at})

    def queue(topic: events.Topic, at: int) -> None:
        if topic not in queued:
            asyncio.run_coroutine_threadsafe(broadcast(topic), loop)
        queued[topic] = max(at, queued.get(topic, 0))

    def hand_over(topic: events.Topic) -> None:
        LiveConsumer.last_change = at = _now()
        if LiveConsumer.open_count:
            loop.call_soon_threadsafe(queue, topic, at)

    events.subscribe(events.EVERYTHING, hand_over)
