"""How this process treats its memory. A program that uses the Python API decides for itself."""

import atexit
import gc
import sys

_M_ARENA_MAX = -8  # from malloc.h


def start_lightly() -> None:
    # Most of what a command allocates is modules, which stay. Searching them for garbage, while
    # they load and once more at exit, would take a quarter of its time.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    # LangGraph loads httpx, which would load a command line of its own, with Rich and Pygments.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]


def share_among_threads() -> None:
    """glibc gives threads heaps of their own, and what one has freed is of no use to the others."""
    _tell_glibc("mallopt", _M_ARENA_MAX, 1)


def settle() -> None:
    """For a server that has loaded all it needs: no collection stalls a request to search that."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(2_000)
    _tell_glibc("malloc_trim", 0)


def _tell_glibc(function: str, *arguments: int) -> None:
    import ctypes
    import platform

    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None)[function](*arguments)
