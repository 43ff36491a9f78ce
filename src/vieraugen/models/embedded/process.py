"""Starts the model's process on demand, and keeps it alive for as long as this one needs it."""

import asyncio
import os
import subprocess
import sys
import uuid

from vieraugen.errors import ModelError
from vieraugen.models.embedded.folder import ModelFolder, Status
from vieraugen.models.model import Readiness
from vieraugen.texts import say


class ModelProcess:
    def __init__(self, folder: ModelFolder) -> None:
        self._folder = folder
        self._owner = folder.owners / f"{uuid.uuid4().hex}.{os.getpid()}"
        self._child: subprocess.Popen[bytes] | None = None

    async def ready(self) -> Status:
        """Waits out the download and the start. After a failure, the next call tries again."""
        self._folder.create()
        self._owner.touch()
        started = awaited = False
        while True:
            runs, status = self._runs(), self._folder.status()
            failed = status and status.readiness.state == "failed"
            # A process that we waited for may just have been ending for want of work.
            if not runs and not started and not (awaited and failed):
                self._start()
                started = True
                continue
            if failed and not (started or awaited):  # an earlier try, whose process is ending
                await asyncio.sleep(0.1)
                continue
            awaited = True
            if failed and status and status.readiness.message:
                raise ModelError(status.readiness.message)
            if not runs:
                raise ModelError("embedded.died", log=self._folder.log)
            if status and status.readiness.state == "ready":
                return status
            await asyncio.sleep(0.1)

    def readiness(self) -> Readiness:
        status = self._folder.status()
        if status and (status.readiness.state == "failed" or self._runs()):
            return status.readiness
        if self._folder.gguf.exists():
            return Readiness("ready")
        return Readiness("preparing", say("embedded.not_fetched"))

    def release(self) -> None:
        self._owner.unlink(missing_ok=True)

    def _runs(self) -> bool:
        starting = self._child is not None and self._child.poll() is None
        return starting or self._folder.server_runs()

    def _start(self) -> None:
        folder = self._folder
        folder.clear_status()
        module = "vieraugen.models.embedded.server"
        with folder.log.open("wb") as log:
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", module, folder.source, str(folder.cache)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
