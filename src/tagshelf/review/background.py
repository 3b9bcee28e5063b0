"""Work that nobody waits for."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

from tagshelf.core import progress
from tagshelf.core.errors import InputError

T = TypeVar("T")
LONGEST_REST = 20  # seconds


class _Stopped(Exception):
    pass


class Background(Generic[T]):
    """Does its work on a thread whenever asked. Requests that come meanwhile make one more run."""

    def __init__(self, work: Callable[[], T], rests: bool = False) -> None:
        """One that `rests` pauses for as long as it worked, so hours of use heat no laptop."""
        self.result: T | None = None  # of the latest run that succeeded
        self.problem: str | None = None  # why the latest run did not
        self._work, self._rests = work, rests
        self._asked = self._done = 0
        self._changed, self._stop = threading.Condition(), threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    @property
    def busy(self) -> bool:
        return self._done < self._asked

    def ask(self) -> None:
        with self._changed:
            self._asked += 1
            self._changed.notify_all()

    def wait(self) -> T | None:
        """The result of a run that began after every request so far."""
        with self._changed:
            asked = self._asked
            self._changed.wait_for(lambda: self._done >= asked or self._stop.is_set())
        return self.result

    def close(self) -> None:
        with self._changed:
            self._stop.set()
            self._changed.notify_all()
        self._thread.join()

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self.busy or self._stop.is_set())
                asked, began = self._asked, time.monotonic()
            try:
                self._check()
                with progress.shown_on(self._watch):
                    self.result, self.problem = self._work(), None
            except _Stopped:
                return
            except InputError as error:
                self.problem = str(error)
            except Exception as error:  # deciding must go on, even without a model
                logging.getLogger(__name__).exception("Work in the background failed.")
                self.problem = f"It failed ({type(error).__name__}). The terminal has the details."
            with self._changed:
                self._done = asked
                self._changed.notify_all()
            self._stop.wait(self._rests * min(time.monotonic() - began, LONGEST_REST))

    @contextmanager
    def _watch(self, name: str, total: float | None) -> Iterator[progress.Advance]:
        """Each report of progress is a chance to stop."""
        self._check()
        yield self._check

    def _check(self, amount: float = 0) -> None:
        if self._stop.is_set():
            raise _Stopped
