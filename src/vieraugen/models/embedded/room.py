"""Whether this machine has the disk and the memory for a model, asked before the work starts."""

import shutil
from contextlib import suppress
from decimal import Decimal
from pathlib import Path

import psutil

from vieraugen.errors import ModelError

# Beside the weights: the context, working buffers and the process itself.
_OVERHEAD_SHARE = 0.5


def gigabytes(size: float) -> Decimal:
    return round(Decimal(size) / 10**9, 1)


def require_disk(folder: Path, needed: int) -> None:
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise ModelError(
            "embedded.no_disk", folder=folder, needed=gigabytes(needed), free=gigabytes(free)
        )


def require_memory(weights: int) -> None:
    needed = weights * (1 + _OVERHEAD_SHARE)
    free = psutil.virtual_memory().available
    # psutil sees the whole machine, also from inside a container with a limit of its own.
    with suppress(OSError, ValueError):
        free = min(free, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    if free < needed:
        raise ModelError("embedded.no_memory", needed=gigabytes(needed), free=gigabytes(free))
