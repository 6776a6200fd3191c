"""The one door: Host, Origin and token are checked here for pages, files, the API and WebSockets alike."""

import asyncio
from collections.abc import Awaitable, Callable, MutableMapping
from secrets import compare_digest
from typing import Any
from urllib.parse import parse_qs

from django.http import parse_cookie

from naseem_web.guest import GUEST_PATH, guest_content
from naseem_web.tokens import cookie_name, load_tokens

Scope = MutableMapping[str, Any]
Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[Scope, Receive, Send], Awaitable[None]]

SIGN_IN_PATH = "/sign-in/"
COOKIE_SECONDS = 400 * 86400

_SAFETY_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        b"form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
]
_REFUSAL = (
    b'<!doctype html><html lang="en"><meta name="color-scheme" content="light dark">'
    b'<meta name="viewport" content="width=device-width"><title>Naseem</title>'
    b"<main><h1>%s</h1><p>%s</p></main></html>"
)
_NOT_SIGNED_IN = _REFUSAL % (b"You are not signed in", b"Run <code>naseem open</code> in your terminal.")
_NO_LONGER_A_GUEST = _REFUSAL % (b"This link no longer opens", b"Ask whoever gave it to you for a new one.")


class Guard:
    """Lets a request through with its `role` in the scope: agent or owner for the API, else dashboard."""

    def __init__(self, application: Application) -> None:
        self.application = application
        self.tokens = load_tokens()
        self.cookie = cookie_name("session")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_SAFETY_HEADERS]
            await send(message)

        if not _is_from_here(scope, headers):
            await _refuse(scope, send_safely, 403)
        elif scope["path"] == SIGN_IN_PATH and scope["type"] == "http":
            await self._sign_in(scope, send_safely)
        elif scope.get("method") == "GET" and (guest := GUEST_PATH.fullmatch(scope["path"])):
            await _show_guest(scope, send_safely, *guest.groups())
        elif role := self._role(scope, headers):
            await self.application({**scope, "role": role}, receive, send_safely)
        else:
            await _refuse(scope, send_safely, 401)

    def _role(self, scope: Scope, headers: dict[str, str]) -> str | None:
        if scope["path"].startswith("/api/"):
            return self._holder(headers.get("authorization", "").removeprefix("Bearer "), "agent", "owner")
        return self._holder(parse_cookie(headers.get("cookie", "")).get(self.cookie, ""), "dashboard")

    def _holder(self, token: str, *roles: str) -> str | None:
        return next(
            (role for role in roles if compare_digest(token.encode(), self.tokens[role].encode())), None
        )

    async def _sign_in(self, scope: Scope, send: Send) -> None:
        token = parse_qs(scope["query_string"].decode("latin-1")).get("token", [""])[0]
        if not self._holder(token, "dashboard"):
            await _refuse(scope, send, 401)
            return
        cookie = f"{self.cookie}={token}; Path=/; HttpOnly; SameSite=Lax; Max-Age={COOKIE_SECONDS}"
        await respond(send, 302, b"", [(b"location", b"/"), (b"set-cookie", cookie.encode())])


async def _show_guest(scope: Scope, send: Send, token: str, stylesheet: str | None) -> None:
    """The link is looked up for each request and sets no cookie, so revoking it takes effect at once."""
    if found := await asyncio.to_thread(guest_content, token, stylesheet):
        body, kind = found
        await respond(send, 200, body, [(b"content-type", kind), (b"cache-control", b"no-store")])
    else:
        await _refuse(scope, send, 401, _NO_LONGER_A_GUEST)


def _is_from_here(scope: Scope, headers: dict[str, str]) -> bool:
    """Exact, port included: another server on localhost is as foreign as any site."""
    host, port = headers.get("host"), scope["server"][1]
    if host not in (f"127.0.0.1:{port}", f"localhost:{port}"):
        return False
    origin = headers.get("origin")
    return origin == f"http://{host}" or (origin is None and scope["type"] == "http")


async def _refuse(scope: Scope, send: Send, status: int, page: bytes = _NOT_SIGNED_IN) -> None:
    if scope["type"] == "websocket":
        await send({"type": "websocket.close"})
    else:
        await respond(send, status, page, [(b"content-type", b"text/html; charset=utf-8")])


async def respond(send: Send, status: int, body: bytes, headers: list[tuple[bytes, bytes]]) -> None:
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})
