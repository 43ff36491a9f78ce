"""The one background event loop on which blocking callers run model work."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")
_lock = threading.Lock()
_loop: asyncio.AbstractEventLoop | None = None


def submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    global _loop
    with _lock:
        if _loop is None:
            _loop = asyncio.new_event_loop()
            _loop.set_default_executor(ThreadPoolExecutor(16, thread_name_prefix="vieraugen"))
            threading.Thread(target=_loop.run_forever, name="vieraugen-loop", daemon=True).start()
    return asyncio.run_coroutine_threadsafe(work, _loop)


def block_on(work: Coroutine[Any, Any, T]) -> T:
    """Works inside a running event loop too, such as a notebook's. Ctrl-C cancels the work."""
    future = submit(work)
    try:
        return future.result()
    finally:
        future.cancel()
