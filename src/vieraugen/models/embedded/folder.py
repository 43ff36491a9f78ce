"""One embedded model's folder in the user's cache, through which its processes cooperate."""

import hashlib
import os
import re
from pathlib import Path

import psutil
from filelock import FileLock, Timeout
from pydantic import BaseModel

from vieraugen.models.model import Readiness

# Part of the folder's name. Raise it when `convert` writes other bytes.
RECIPE = 2


class Status(BaseModel):
    readiness: Readiness
    pid: int
    address: str = ""
    key: str = ""


class ModelFolder:
    def __init__(self, source: str, cache: Path) -> None:
        path = Path(source).expanduser()
        self.local = path.absolute() if path.exists() else None
        self.source = str(self.local or source)
        self.cache = cache
        changed = path.stat().st_mtime_ns if self.local else 0
        digest = hashlib.sha256(f"{self.source}|{changed}|{RECIPE}".encode()).hexdigest()[:10]
        self.path = cache / "models" / f"{re.sub(r'[^A-Za-z0-9.-]', '_', path.name)}-{digest}"
        self.gguf = self.local if self.local and self.local.is_file() else self.path / "model.gguf"
        self.download = self.path / "download"
        self.prefixes = self.path / "prefixes"
        self.owners = self.path / "owners"
        self.waiting = self.path / "waiting"
        self.log = self.path / "server.log"
        self.last_used = self.path / "last-used"
        self._status = self.path / "status.json"

    def create(self) -> None:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        for folder in (self.prefixes, self.owners, self.waiting):
            folder.mkdir(exist_ok=True)

    def lock(self, name: str) -> FileLock:
        return FileLock(self.path / f"{name}.lock", thread_local=False)

    def server_runs(self) -> bool:
        try:
            with self.lock("server").acquire(blocking=False):
                return False
        except Timeout:
            return True

    def status(self) -> Status | None:
        try:
            return Status.model_validate_json(self._status.read_bytes())
        except FileNotFoundError:
            return None

    def report(self, readiness: Readiness, address: str = "", key: str = "") -> None:
        status = Status(readiness=readiness, pid=os.getpid(), address=address, key=key)
        draft = self._status.with_suffix(f".{os.getpid()}")
        draft.write_text(status.model_dump_json(), "utf-8")
        draft.replace(self._status)

    def clear_status(self) -> None:
        self._status.unlink(missing_ok=True)


def living(folder: Path) -> list[str]:
    """The names in a folder of `<anything>.<pid>` files, sorted, less those of dead processes."""
    names = []
    for file in sorted(folder.iterdir()):
        if psutil.pid_exists(int(file.suffix[1:])):
            names.append(file.name)
        else:
            file.unlink(missing_ok=True)
    return names
