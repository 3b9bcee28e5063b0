"""Settings of the whole process, which the command may choose and the library must not."""

import atexit
import ctypes
import gc
import os
import platform
import sys

M_ARENA_MAX = -8  # from glibc's malloc.h


def tune_process() -> None:
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # idle BLAS threads must not spin
    gc.set_threshold(100_000)  # imports and readers make many objects, and few of them cycles
    atexit.register(gc.freeze)  # nor need they be searched for on the way out
    sys.setswitchinterval(0.0005)  # or a thread waits 5 ms for the GIL after each NumPy call
    # Elsewhere `libc_ver` searches Python's executable, which on Windows may be unreadable.
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)  # let each thread reuse what the others freed
