"""Whose turn it is at the model, across processes: first come, first served, chat first."""

import asyncio
import os
import time
import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from filelock import Timeout

from vieraugen.models.embedded.folder import ModelFolder, living

T = TypeVar("T")
_CHAT, _BACKGROUND = "0", "1"
# One chat turn is several calls; background work must not slip into the gaps between them.
_CHAT_GAP_SECONDS = 1.5


async def in_turn(folder: ModelFolder, background: bool, call: Callable[[], Awaitable[T]]) -> T:
    """Runs `call` alone. A background call is broken off when chat arrives, and starts again."""
    rank = _BACKGROUND if background else _CHAT
    ticket = folder.waiting / f"{rank}-{time.time_ns()}-{uuid.uuid4().hex[:6]}.{os.getpid()}"
    last_chat = folder.path / "last-chat"
    lock = folder.lock("turn")

    def may_start() -> bool:
        if living(folder.waiting)[0] != ticket.name:
            return False
        with suppress(FileNotFoundError):
            if background and time.time() - last_chat.stat().st_mtime < _CHAT_GAP_SECONDS:
                return False
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return False
        return True

    ticket.touch()
    try:
        while True:
            while not may_start():
                await asyncio.sleep(0.05)
            work = asyncio.ensure_future(call())
            try:
                while not work.done():
                    await asyncio.wait([work], timeout=0.2 if background else None)
                    if background and living(folder.waiting)[0].startswith(_CHAT):
                        break
                if work.done():
                    return work.result()
            finally:
                work.cancel()
                lock.release()
    finally:
        ticket.unlink()
        folder.last_used.touch()
        if not background:
            last_chat.touch()
