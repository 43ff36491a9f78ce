"""Group commit: what many threads want to write at one moment takes a single transaction."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar
from weakref import WeakKeyDictionary

from vieraugen.store.database import Db, Store, StoreError

T = TypeVar("T")
R = TypeVar("R")


class Together(Generic[T, R]):
    """Wraps a function that writes several items and gives a result for each, to take just one."""

    def __init__(self, write: Callable[[Db, Sequence[T]], Sequence[R]]) -> None:
        self._write = write
        self._lines: WeakKeyDictionary[Store, tuple[threading.Lock, deque[tuple[T, Future[R]]]]]
        self._lines = WeakKeyDictionary()

    def __call__(self, store: Store, item: T) -> R:
        turn, waiting = self._lines.setdefault(store, (threading.Lock(), deque()))
        mine: Future[R] = Future()
        waiting.append((item, mine))
        with turn:
            if not mine.done():
                self._commit(store, [waiting.popleft() for _ in range(len(waiting))])
        return mine.result()

    def _commit(self, store: Store, batch: list[tuple[T, Future[R]]]) -> None:
        try:
            with store.write() as db:
                results = self._write(db, [item for item, _ in batch])
        except BaseException as error:
            one_is_at_fault = isinstance(error, Exception) and not isinstance(error, StoreError)
            for item, future in batch:
                if one_is_at_fault and len(batch) > 1:
                    self._commit(store, [(item, future)])
                else:
                    future.set_exception(error)
        else:
            for (_, future), result in zip(batch, results, strict=True):
                future.set_result(result)
