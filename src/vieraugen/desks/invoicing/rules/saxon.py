"""Runs XSLT 3 in a child process: from any thread, each stylesheet compiled once."""

import atexit
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from vieraugen.errors import VieraugenError

IDLE_SECONDS = 120.0


class TransformFailed(Exception):
    """The stylesheet met a value that it cannot compute with."""


class Saxon:
    def __init__(self, idle_seconds: float = IDLE_SECONDS) -> None:
        self._idle_seconds = idle_seconds
        self._lock = threading.RLock()
        self._child: subprocess.Popen[bytes] | None = None
        self._compiled: set[str] = set()
        self._last_used = 0.0
        atexit.register(self.close)

    def transform(self, name: str, stylesheet: Callable[[], str], xml: str) -> str:
        """`stylesheet` is called only if the child has not compiled `name` yet."""
        with self._lock:
            child = self._running()
            assert child.stdin and child.stdout
            try:
                source = "" if name in self._compiled else stylesheet()
                pickle.dump((name, source, xml), child.stdin)
                child.stdin.flush()
                succeeded, output = pickle.load(child.stdout)
            except (OSError, EOFError, pickle.UnpicklingError) as error:
                self.close()
                raise VieraugenError("rules.engine-stopped") from error
            except BaseException:
                self.close()  # Or the next call would read this call's reply.
                raise
            self._compiled.add(name)
            self._last_used = monotonic()
        if not succeeded:
            raise TransformFailed(output)
        return str(output)

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            child.kill()
            with suppress(OSError):
                child.communicate()

    def _running(self) -> subprocess.Popen[bytes]:
        if self._child is None or self._child.poll() is not None:
            self.close()
            # Not multiprocessing, whose spawn would run the user's own script a second time.
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.saxon_process"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            self._compiled = set()
            self._end_when_idle(self._child, self._idle_seconds)
        return self._child

    def _end_when_idle(self, child: subprocess.Popen[bytes], after: float) -> None:
        def look() -> None:
            with self._lock:
                if child is not self._child:
                    return
                remaining = self._last_used + self._idle_seconds - monotonic()
                if remaining > 0:
                    self._end_when_idle(child, remaining)
                else:
                    self.close()

        timer = threading.Timer(after, look)
        timer.daemon = True
        timer.start()
