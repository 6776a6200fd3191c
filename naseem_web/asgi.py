import os

from a2wsgi import WSGIMiddleware
from channels.routing import URLRouter
from django.core.wsgi import get_wsgi_application
from django.urls import path

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "naseem_web.settings")
# Django's ASGI handler makes a thread and a database connection for each request; a pool keeps them.
pages = WSGIMiddleware(get_wsgi_application(), workers=32)  # type: ignore[arg-type]

from naseem_web.api import api  # noqa: E402
from naseem_web.guard import Guard, Receive, Scope, Send  # noqa: E402
from naseem_web.live import LiveConsumer  # noqa: E402
from studio.chat.stream import StreamConsumer  # noqa: E402

sockets = URLRouter(
    [path("live/", LiveConsumer.as_asgi()), path("chat/<slug:session>/stream/", StreamConsumer.as_asgi())]
)


async def route(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "websocket":
        await sockets(scope, receive, send)
    elif scope["path"].startswith("/api/"):
        await api(scope, receive, send)
    else:
        await pages(scope, receive, send)  # type: ignore[arg-type]


application = Guard(route)
