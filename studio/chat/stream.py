"""Sends an open chat the text that is being written, many times a second. All else comes with the page."""

import asyncio

from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.template.loader import render_to_string

from studio.chat.live import following_chat, running
from studio.chat.steps import walk

FRAME_SECONDS = 0.04


class StreamConsumer(AsyncJsonWebsocketConsumer):  # type: ignore[misc]
    async def connect(self) -> None:
        await self.accept()
        self.relay = asyncio.create_task(self._relay(self.scope["url_route"]["kwargs"]["session"]))

    async def disconnect(self, code: int) -> None:
        self.relay.cancel()

    async def _relay(self, session: str) -> None:
        loop, grown = asyncio.get_running_loop(), asyncio.Event()
        with following_chat(session, lambda: loop.call_soon_threadsafe(grown.set)):
            while True:
                grown.clear()
                started = loop.time()
                if growing := await asyncio.to_thread(_growing_text, session):
                    await self.send_json(growing)
                # A long reply takes longer to render, and must leave the daemon time for hooks.
                await asyncio.sleep(max(FRAME_SECONDS, 4 * (loop.time() - started)))
                await grown.wait()


def _growing_text(session: str) -> dict[str, str]:
    """As HTML, by the id of its element."""
    live = running.get(session)
    steps = [step for step in walk(live.run.steps if live else []) if step.state == "running" and step.text]
    return {f"text-{step.id}": render_to_string("chat/_text.html", {"step": step}) for step in steps}
