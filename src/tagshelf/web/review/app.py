"""The review page's addresses. A change is a form, answered with a redirect once it is stored."""

import math
import mimetypes
import secrets
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any
from urllib.parse import unquote, urlencode

from fastapi import FastAPI, Form, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from fastapi.staticfiles import StaticFiles

from tagshelf.core.errors import InputError
from tagshelf.review import history
from tagshelf.review.desk import CHECK, LANES, MISFILED, QUEUE, Desk
from tagshelf.review.export import export, extensions
from tagshelf.review.forecast import hits_needed
from tagshelf.review.ledger import Conflict
from tagshelf.web.review.pages import fragment, page

PRECISIONS = (0.99, 0.98, 0.95, 0.9, 0.8)
WEAKEST = 8  # suggestions of a bulk accept that are shown
LISTED = 50  # on a page of the history
SCREENS = ("history", "tree", "accept", "export")  # beside the lanes
Tab = Annotated[str, Query(max_length=40)]  # tells browser tabs apart; it is no secret
Percent = Annotated[float | None, Query(ge=50, le=99.9)]
Typed = Annotated[str, Query(max_length=500)]
Text = Annotated[str, Form()]
Step = Annotated[int, Form(ge=0, lt=2**62)]
Count = Annotated[int, Query(ge=0, lt=2**62)]


def create_app(desk: Desk) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.mount("/static", StaticFiles(packages=[(__package__, "static")]))
    for add in (_showing, _looking_up, _deciding, _accepting, _exporting, _refusing):
        add(app, desk)
    return app


def _screen(
    desk: Desk, template: str, tab: str, fill: Callable[[], dict[str, Any]], status: int = 200
) -> Response:
    with desk.lock:
        desk.catch_up()
        return HTMLResponse(page(template, desk, tab or secrets.token_hex(4), **fill()), status)


def _go(place: str, tab: str, **query: str) -> Response:
    path = "/" if place == QUEUE else f"/{place}"
    return RedirectResponse(f"{path}?{urlencode({'tab': tab, **query})}", 303)


def _showing(app: FastAPI, desk: Desk) -> None:
    @app.get("/")
    @app.get("/skipped")
    @app.get("/misfiled")
    @app.get("/check")
    def lane(request: Request, tab: Tab = "") -> Response:
        here, audit = request.url.path.strip("/") or QUEUE, desk.auditing
        if not tab:  # with a name of its own, the tab gets the same resource after a reload
            return _go(here, secrets.token_hex(4))
        if here == CHECK and not desk.bulk.unchecked:
            check = desk.bulk.check
            return _go(
                "accept", tab, **({"percent": f"{check.precision * 100:g}"} if check else {})
            )

        def fill() -> dict[str, Any]:
            untried = desk.audit is None and not (audit.busy or audit.problem)
            if here == MISFILED and untried and desk.lesson.classifier and _has_labels(desk):
                audit.ask()
            state = {
                "auditing": audit.busy,
                "problem": audit.problem,
                "auditable": _has_labels(desk),
            }
            return {"here": here, **state, "card": desk.next(here, tab)}

        return _screen(desk, "lane.html", tab, fill)

    @app.get("/resource")
    def resource(key: str, tab: Tab = "") -> Response:
        return _screen(
            desk, "lane.html", tab, lambda: {"here": "history", "card": desk.card(desk.row(key))}
        )

    @app.get("/status")
    def status(tab: Tab = "") -> Response:
        return _screen(desk, "status.html", tab, dict)

    @app.get("/shared.css")
    def shared_style() -> Response:
        style = files("tagshelf.reports").joinpath("templates/style.css")
        return Response(style.read_bytes(), media_type="text/css")


def _has_labels(desk: Desk) -> bool:
    return desk.lesson.collection.categories["category"].n_unique() > 1


def _looking_up(app: FastAPI, desk: Desk) -> None:
    ledger = desk.ledger

    @app.get("/history")
    def look_up(
        tab: Tab = "", q: Typed = "", under: str = "", step: Count = 0, start: Count = 0
    ) -> Response:
        """Steps; or the resources that match `q`, lie `under` a category, or are a `step`'s."""
        typed, page = q.strip(), slice(start, start + LISTED)

        def fill() -> dict[str, Any]:
            steps, found, tree = list(reversed(ledger.steps.values())), None, desk.tree
            total = len(steps)
            if opened := ledger.steps.get(step):
                found, total = history.decided_in(opened, ledger, tree, page), len(opened.decisions)
            elif typed or under:
                rows = (
                    history.find(ledger, tree, q) if typed else history.under(ledger, tree, under)
                )
                found, total = history.mentions(ledger, tree, rows[page]), len(rows)
            onward = {"tab": tab, "q": typed, "under": under, "step": step, "start": page.stop}
            return {
                "here": "history",
                "typed": typed,
                "under": under,
                "opened": opened,
                "steps": steps[page],
                "found": found,
                "total": total,
                "onward": page.stop < total and onward,
            }

        return _screen(desk, "history.html", tab, fill)

    @app.get("/tree")
    def whole_tree(tab: Tab = "") -> Response:
        def fill() -> dict[str, Any]:
            return {"here": "tree", "entries": desk.tree.browse("", ledger.sizes(), {}, math.inf)}

        return _screen(desk, "tree.html", tab, fill)

    @app.get("/rename")
    def renaming(cell: str, tab: Tab = "") -> Response:
        return _screen(desk, "rename.html", tab, lambda: {"here": "tree", "cell": cell})

    @app.get("/categories")
    def categories(q: Typed = "", under: str = "") -> Response:
        with desk.lock:
            tree, sizes, hints = desk.tree, ledger.sizes(), desk.lesson.hints
        found = tree.search(q, sizes, hints) if q.strip() else tree.browse(under, sizes, hints)
        return HTMLResponse(fragment("categories.html", entries=found, typed=q.strip()))


def _deciding(app: FastAPI, desk: Desk) -> None:
    @app.post("/decide")
    def decide(
        key: Text,  # quoted, as a form would change its line breaks
        seen: Text,
        category: Annotated[list[str], Form(default_factory=list)],
        tab: Tab = "",
        skip: Annotated[bool, Form()] = False,
        here: Text = QUEUE,
    ) -> Response:
        here = here if here in (*LANES, *SCREENS) else QUEUE
        with desk.lock:
            desk.catch_up()
            row = desk.row(unquote(key))
            try:
                if skip:
                    desk.skip(row, seen, tab)
                else:
                    desk.file(row, category, seen, tab)
            except Conflict as conflict:
                shown = {"here": here, "card": desk.card(row), "notice": str(conflict)}
                return _screen(desk, "lane.html", tab, lambda: shown, 409)
        return _go(here, tab)

    @app.post("/rename")
    def rename(cell: Text, category: Text, tab: Tab = "") -> Response:
        with desk.lock:
            desk.catch_up()
            desk.rename(cell, category, tab)
        return _go("tree", tab)

    @app.post("/undo")
    def undo(step: Step, tab: Tab = "", here: Text = QUEUE) -> Response:
        with desk.lock:
            desk.catch_up()
            lane = desk.undo(step, here if here in LANES else QUEUE, tab)
        return _go(here if here in SCREENS else lane, tab)

    @app.post("/redo")
    def redo(step: Step, tab: Tab = "", here: Text = QUEUE) -> Response:
        with desk.lock:
            desk.catch_up()
            desk.redo(step)
        return _go(here if here in (*LANES, *SCREENS) else QUEUE, tab)

    @app.post("/audit")
    def audit(tab: Tab = "") -> Response:
        desk.auditing.ask()
        return _go(MISFILED, tab)


def _accepting(app: FastAPI, desk: Desk) -> None:
    bulk = desk.bulk

    @app.get("/accept")
    def offers(tab: Tab = "", percent: Percent = None) -> Response:
        def fill() -> dict[str, Any]:
            forecast, work = desk.forecast(), desk.forecasting
            shown: dict[str, Any] = {"percent": percent, "offers": None, "offer": None}
            if forecast and percent:
                offer = bulk.offer(forecast, percent / 100)
                places, rows = offer.places[-WEAKEST:], offer.rows[-WEAKEST:]
                names = desk.collection.titles(rows).fill_null(desk.collection.ids[rows])
                answers = offer.forecast.cells(places), offer.forecast.confidences(places)
                weakest = list(zip(names, *answers, strict=True))
                shown |= {"offer": offer, "name": bulk.remember(offer), "weakest": weakest}
            elif forecast:
                shown["offers"] = [(p, bulk.offer(forecast, p)) for p in PRECISIONS]
            if (check := bulk.check) and percent:
                shown["needed"] = hits_needed(len(check.rows), percent / 100)
            shown["lowest"] = 100 * min(PRECISIONS)
            return shown | {"here": "accept", "working": work.busy, "problem": work.problem}

        return _screen(desk, "accept.html", tab, fill)

    @app.post("/check")
    def check(percent: Percent, tab: Tab = "") -> Response:
        with desk.lock:
            if percent and (forecast := desk.forecast()):
                bulk.begin_check(forecast, percent / 100)
        return _go(CHECK, tab)

    @app.post("/accept")
    def accept(offer: Text, tab: Tab = "") -> Response:
        with desk.lock:
            desk.catch_up()
            desk.accept(offer, tab)
        return _go(QUEUE, tab)


def _exporting(app: FastAPI, desk: Desk) -> None:
    kinds = extensions(desk.collection, desk.job)

    @app.get("/export")
    def exports(tab: Tab = "") -> Response:
        return _screen(desk, "export.html", tab, lambda: {"here": "export", "kinds": kinds})

    @app.get("/download")
    def download(kind: str = ".csv", accepted: bool = False) -> Response:
        if kind not in kinds:
            raise InputError(f"Choose one of {', '.join(kinds)}.")
        with desk.lock:
            desk.catch_up()
            standing = dict(desk.ledger.standing)
        name = f"decided{'-and-accepted' * accepted}{kind}"
        with TemporaryDirectory(prefix="tagshelf-") as folder:
            export(desk.collection, standing, desk.job, path := Path(folder, name), accepted)
            return Response(
                path.read_bytes(),
                headers={"content-disposition": f'attachment; filename="{name}"'},
                media_type=mimetypes.guess_type(name)[0] or "application/octet-stream",
            )


def _refusing(app: FastAPI, desk: Desk) -> None:
    """The script shows plain text as a notice, and leaves the page as it is."""

    @app.exception_handler(InputError)
    @app.exception_handler(OSError)
    def refuse(_: Request, error: Exception) -> Response:
        status = 409 if isinstance(error, Conflict) else 400
        return Response(str(error), status, media_type="text/plain")

    @app.exception_handler(RequestValidationError)
    def invalid(_: Request, error: RequestValidationError) -> Response:
        faults = (f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors())
        return Response(" ".join(faults), 422, media_type="text/plain")
