"""Arrays set aside: in memory while they are few, then on disk."""

import tempfile
import threading
import weakref
from collections.abc import Callable
from typing import IO

import numpy as np

Arrays = dict[str, np.ndarray]
Fetch = Callable[[], Arrays]

MEMORY_BYTES = 64 << 20


class Spool:
    """The file has no name, so it vanishes however the process ends."""

    def __init__(self) -> None:
        self._held = 0
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def put(self, arrays: Arrays) -> Fetch:
        """Set one-dimensional arrays aside, and return the function that brings them back."""
        with self._lock:
            self._held += sum(array.nbytes for array in arrays.values())
            if self._held <= MEMORY_BYTES:
                return arrays.copy
            if self._file is None:
                self._file = tempfile.TemporaryFile(prefix="tagshelf-")  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            start = self._file.seek(0, 2)
            try:
                for array in arrays.values():
                    self._file.write(np.ascontiguousarray(array).data)
            except OSError as error:
                raise OSError(error.errno, error.strerror, tempfile.gettempdir()) from error
        shapes = {name: (len(array), array.dtype) for name, array in arrays.items()}
        return lambda: self._read(start, shapes)

    def _read(self, start: int, shapes: dict[str, tuple[int, np.dtype]]) -> Arrays:
        arrays = {name: np.empty(*shape) for name, shape in shapes.items()}
        with self._lock:
            assert self._file is not None
            self._file.seek(start)
            for array in arrays.values():
                self._file.readinto(array.data)  # type: ignore[attr-defined]
        return arrays
