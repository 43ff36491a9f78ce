"""The parent's side: a child that starts on first use, serves any thread, and ends when idle."""

import atexit
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from time import monotonic, sleep
from typing import Any

from vieraugen.errors import VieraugenError

_GLANCE_SECONDS = 2.0


class CallFailed(Exception):
    """The child's function raised this message. The child itself goes on."""


class Child:
    """Runs `python -m module`, which calls `serving.serve`.

    Once it has grown past `large_mb`, it ends at the first pause instead of after `idle_seconds`.
    """

    def __init__(self, module: str, idle_seconds: float, large_mb: int | None = None) -> None:
        self._module, self._idle_seconds, self._large_mb = module, idle_seconds, large_mb
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._last_used = 0.0
        atexit.register(self.close)

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    def call(self, *arguments: object) -> Any:
        with self.calling() as call:
            return call(*arguments)

    @contextmanager
    def calling(self) -> Iterator[Callable[..., Any]]:
        """Several calls to one and the same process, with no other thread's in between."""
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self._start()
            try:
                yield self._call
            finally:
                self._last_used = monotonic()

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            process.wait()
            for pipe in filter(None, (process.stdin, process.stdout)):
                with suppress(OSError):
                    pipe.close()

    def _start(self) -> None:
        self.close()
        # Not multiprocessing, whose spawn would run the user's own script a second time.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", self._module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        threading.Thread(target=self._end_when_idle, args=[self._process], daemon=True).start()

    def _call(self, *arguments: object) -> Any:
        process = self._process
        assert process and process.stdin and process.stdout
        try:
            pickle.dump(arguments, process.stdin)
            process.stdin.flush()
            succeeded, reply = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            self.close()
            raise VieraugenError("child.stopped", module=self._module) from error
        except BaseException:
            self.close()  # Or the next call would read this call's reply.
            raise
        if not succeeded:
            raise CallFailed(reply)
        return reply

    def _end_when_idle(self, process: subprocess.Popen[bytes]) -> None:
        while process is self._process:
            sleep(min(_GLANCE_SECONDS, self._idle_seconds))
            with self._lock:
                idle = monotonic() - self._last_used
                is_bloated = idle >= _GLANCE_SECONDS and self._is_large(process)
                if process is self._process and (idle >= self._idle_seconds or is_bloated):
                    self.close()

    def _is_large(self, process: subprocess.Popen[bytes]) -> bool:
        import psutil

        with suppress(psutil.Error):
            megabytes = psutil.Process(process.pid).memory_info().rss / 2**20
            return self._large_mb is not None and megabytes > self._large_mb
        return False
