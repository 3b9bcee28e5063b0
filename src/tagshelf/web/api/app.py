"""The API as one ASGI app."""

from collections.abc import Awaitable, Callable
from importlib.resources import files
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from tagshelf import __version__
from tagshelf.core.errors import InputError
from tagshelf.web.api import annif, native, reconciliation
from tagshelf.web.api.messages import Refusal, invalid
from tagshelf.web.api.served import Served
from tagshelf.web.asgi import Problem, respond

# The paths that other origins may call: classification, and never ranking or learning.
SHARED = "|".join(protocol.SHARED for protocol in (native, annif, reconciliation))
_JSON = [(b"content-type", b"application/json")]
_REFUSAL = {"application/problem+json": {"schema": Refusal.model_json_schema()}}
_PAGE = {
    "/": (files(__package__) / "page/index.html", "text/html"),
    "/try.js": (files(__package__) / "page/try.js", "text/javascript"),
    "/style.css": (files("tagshelf.reports") / "templates/style.css", "text/css"),
}


def create_app(served: Served) -> ASGIApp:
    """The app, which belongs behind a `Guard` that is given `SHARED`."""
    api = _api(served)
    quick = {f"/v1/projects/{name}/suggest": found for name, found in served.projects.items()}

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        # Libraries call /suggest once a record, and routing it would cost as much as answering.
        if scope.get("method") != "POST" or (project := quick.get(scope["path"])) is None:
            return await api(scope, receive, send)
        content_type = dict(scope["headers"]).get(b"content-type", b"").decode("latin-1")
        try:
            body = await annif.answer_form(
                project, content_type, await Request(scope, receive).body()
            )
        except Problem as problem:
            return await problem(scope, receive, send)
        return await respond(send, 200, _JSON, body)

    return app


def _api(served: Served) -> FastAPI:
    api = FastAPI(
        title="tagshelf",
        summary="File tagged resources under a taxonomy, and rank them by a reader's interests.",
        version=__version__,
        docs_url=None,  # both pages load scripts from a CDN
        redoc_url=None,
        responses={"4XX": {"description": "What is wrong, and the fix.", "content": _REFUSAL}},
        generate_unique_id_function=lambda route: route.name,
    )
    api.state.served = served
    for protocol in native, annif, reconciliation:
        api.include_router(protocol.router)
    for kind in Problem, InputError, HTTPException, RequestValidationError:
        api.add_exception_handler(kind, _refuse)
    for path, (file, media_type) in _PAGE.items():
        api.add_route(path, _constant(file.read_bytes(), media_type), include_in_schema=False)

    @api.get("/health", tags=["tagshelf"])
    async def health() -> dict[str, str]:
        """Answers once every model is loaded."""
        return {"status": "ok", "version": __version__}

    return api


def _constant(content: bytes, media_type: str) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(_: Request) -> Response:
        return Response(content, media_type=media_type)

    return endpoint


async def _refuse(request: Request, error: Exception) -> Any:
    if isinstance(error, RequestValidationError):
        if isinstance(error.body, bytes) and error.body:  # it was never parsed
            return Problem(415, "Send this with the header Content-Type: application/json.")
        return invalid(error.errors())
    if isinstance(error, HTTPException):
        headers = [(k.lower().encode(), v.encode()) for k, v in (error.headers or {}).items()]
        return Problem(error.status_code, error.detail, headers=headers)
    return error if isinstance(error, Problem) else Problem(400, str(error))
