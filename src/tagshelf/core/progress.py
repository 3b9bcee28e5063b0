"""Progress of long work. Silent unless an interface installs a display."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Advance = Callable[[float], None]
Display = Callable[[str, float | None], AbstractContextManager[Advance]]

_display: ContextVar[Display | None] = ContextVar("display", default=None)


@contextmanager
def shown_on(display: Display) -> Iterator[None]:
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


def task(name: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """A piece of work, as a function to call with each amount done."""
    display = _display.get()
    return display(name, total) if display else nullcontext(lambda amount: None)


def track(items: Iterable[T], name: str, total: int | None = None) -> Iterator[T]:
    with task(name, total) as advance:
        for item in items:
            yield item
            advance(1)
