"""How the solvers' loops are compiled and fed."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import scipy.sparse as sp

Arrays = tuple[np.ndarray, np.ndarray, np.ndarray]


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, without the GIL, and keep the result on disk where that is possible."""
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no folder is writable
        return numba.njit(**options)(function)


def arrays(X: sp.csr_matrix) -> Arrays:
    """Always the same types, so that each loop compiles once. Unsigned indices are the fastest."""
    return (
        np.require(X.indptr, np.int64, ["C", "W"]),
        np.require(X.indices, np.int32, ["C", "W"]).view(np.uint32),
        np.require(X.data, np.float32, ["C", "W"]),
    )
