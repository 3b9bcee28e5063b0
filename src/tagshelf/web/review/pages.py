"""Filling the page's templates. Everything given to them is escaped."""

from functools import cache
from typing import Any

from jinja2 import Environment

from tagshelf.formats.decisions import FILED, KEPT, SKIPPED
from tagshelf.reports.page import environment
from tagshelf.review.desk import Desk


def page(template: str, desk: Desk, tab: str, **context: Any) -> str:
    """A screen in its frame, which shows the counts and the step that undo would take back."""
    ledger = desk.ledger
    frame = {
        "tab": tab,
        "notice": "",
        "last": desk.last(tab),
        "named": desk.tree.named,
        "file": desk.store.name,
        "decided": len(ledger.chosen),
        "pending": int(ledger.pending.sum()),
        "skipped": int(ledger.skipped.sum()),
        "accepted": int(ledger.accepted.sum()),
        "bulk": desk.bulk,
        "doubts": None if desk.auditing.result is None else len(desk.doubts()),
        "classifier": desk.lesson.classifier,
        "learning": desk.learning.busy,
        "obstacle": desk.learning.problem or desk.lesson.obstacle,
    }
    return fragment(template, **frame | context)


def fragment(template: str, **context: Any) -> str:
    return _templates().get_template(template).render(context)


def _chance(confidence: float) -> str:
    """Never certain, and never impossible."""
    return "<1%" if confidence < 0.005 else f"{min(confidence, 0.99):.0%}"


@cache
def _templates() -> Environment:
    templates = environment("tagshelf.web.review")
    templates.filters["chance"] = _chance
    templates.globals |= {"FILED": FILED, "KEPT": KEPT, "SKIPPED": SKIPPED}
    return templates
