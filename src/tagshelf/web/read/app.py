"""The reading page's addresses. An answer is a form, followed by a redirect once it is stored."""

import threading
from importlib.resources import files
from typing import Annotated, Any, Literal
from urllib.parse import unquote

from fastapi import FastAPI, Form, Query, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from fastapi.staticfiles import StaticFiles

from tagshelf.core.errors import InputError
from tagshelf.interests.reading_list import ReadingList
from tagshelf.reports.digest import displayed
from tagshelf.reports.page import environment

ANSWERS = 100  # in the list of answers, at first and on each request for more
Pages = Annotated[int, Query(ge=1, le=10_000)]
_REVIEW = "tagshelf.web.review"  # whose head, style and guard against double taps this page shares


def create_app(reading: ReadingList, top: int) -> FastAPI:
    app, lock = FastAPI(openapi_url=None), threading.Lock()
    app.mount("/static", StaticFiles(packages=[(__package__, "static"), (_REVIEW, "static")]))

    def screen(template: str, pages: int, **context: Any) -> Response:
        answers = reading.answers()
        latest = answers.with_columns(resource="key").tail(pages * ANSWERS).reverse()
        context |= {"answers": list(map(displayed, latest.to_dicts())), "answered": answers.height}
        page = environment("tagshelf.web.read", _REVIEW).get_template(template)
        return HTMLResponse(page.render(context, pages=pages, file=reading.file.name))

    @app.get("/")
    def picks(pages: Pages = 1) -> Response:
        with lock:
            shown, every = reading.show(pages * top), reading.picks()
            return screen(
                "picks.html",
                pages,
                picks=list(map(displayed, shown.to_dicts())),
                total=every.height,
                interesting=every["interesting"].sum(),
            )

    @app.get("/answers")
    def answers(pages: Pages = 1) -> Response:
        with lock:
            return screen("answers.html", pages)

    @app.post("/answer")
    def answer(
        key: Annotated[str, Form()],  # quoted, as a form would change its line breaks
        verdict: Annotated[Literal["more", "less", "mute"], Form()],
        pages: Pages = 1,
    ) -> Response:
        with lock:
            reading.answer(unquote(key), verdict)
        return RedirectResponse(f"/?pages={pages}", 303)

    @app.post("/undo")
    def undo(
        number: Annotated[int, Form(ge=0, lt=2**62)],
        here: Annotated[Literal["/", "/answers"], Form()] = "/",
        pages: Pages = 1,
    ) -> Response:
        with lock:
            reading.undo(number)
        return RedirectResponse(f"{here}?pages={pages}", 303)

    @app.get("/shared.css")
    def shared_style() -> Response:
        style = files("tagshelf.reports") / "templates/style.css"
        return Response(style.read_bytes(), media_type="text/css")

    @app.exception_handler(InputError)
    def refuse(_: Request, error: Exception) -> Response:
        """The script shows plain text as a notice, and leaves the page as it is."""
        return Response(str(error), 400, media_type="text/plain")

    return app
