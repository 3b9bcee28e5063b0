"""Answering in plain ASGI, for the paths where a framework would cost more than the work."""

import json
from collections.abc import Iterable
from http import HTTPStatus

from starlette.types import Receive, Scope, Send

Headers = Iterable[tuple[bytes, bytes]]


async def respond(send: Send, status: int, headers: Headers, body: bytes = b"") -> None:
    sized = [*headers, (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": status, "headers": sized})
    await send({"type": "http.response.body", "body": body})


class Problem(Exception):
    """A refusal as RFC 9457 describes it. Raise it, or call it as an ASGI app to send it."""

    def __init__(
        self, status: int, detail: str, title: str | None = None, headers: Headers = ()
    ) -> None:
        super().__init__(detail)
        self.status, self.detail, self.headers = status, detail, headers
        self.title = title or HTTPStatus(status).phrase

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        fields = {"title": self.title, "detail": self.detail, "status": self.status}
        body = json.dumps({"type": "about:blank", **fields}).encode()
        kind = (b"content-type", b"application/problem+json")
        await respond(send, self.status, [kind, *self.headers], body)
