"""The model's process: prepares the model once, serves it, and ends when nobody needs it."""

import os
import secrets
import shutil
import sys
import time
from pathlib import Path
from typing import Any

from filelock import Timeout

from vieraugen.errors import ModelError
from vieraugen.models.embedded.folder import ModelFolder, living
from vieraugen.models.embedded.room import require_memory
from vieraugen.models.model import Readiness
from vieraugen.texts import say

CONTEXT_TOKENS = 8192
IDLE_SECONDS = float(os.environ.get("VIERAUGEN_MODEL_IDLE_SECONDS", "600"))


def main(source: str, cache: str) -> None:
    folder = ModelFolder(source, Path(cache))
    try:
        # Clients take this lock for an instant to see whether it is free.
        lock = folder.lock("server").acquire(timeout=1)
    except Timeout:
        return
    with lock:
        try:
            _serve(folder)
            folder.clear_status()
        except ModelError as error:
            folder.report(Readiness("failed", error.text))
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            folder.report(Readiness("failed", say("embedded.failed", cause=cause, log=folder.log)))
            raise


def _serve(folder: ModelFolder) -> None:
    folder.report(Readiness("preparing", say("embedded.loading")))
    try:
        import xllamacpp
    except ImportError:
        raise ModelError("embedded.no_library") from None
    if not folder.gguf.exists():
        _prepare(folder)
        folder.report(Readiness("preparing", say("embedded.loading")))
    require_memory(folder.gguf.stat().st_size)

    key = secrets.token_urlsafe(32)
    server = xllamacpp.Server(_parameters(folder, key))
    folder.report(Readiness("ready"), server.listening_address, key)
    folder.last_used.touch()
    while living(folder.owners) or time.time() - folder.last_used.stat().st_mtime < IDLE_SECONDS:
        time.sleep(0.5)


def _prepare(folder: ModelFolder) -> None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    from vieraugen.models.embedded.convert import convert
    from vieraugen.models.embedded.download import download

    weights = folder.local or download(folder.source, folder.download, folder.report)
    convert(weights, folder.gguf, folder.report)
    shutil.rmtree(folder.download, ignore_errors=True)


def _parameters(folder: ModelFolder, key: str) -> Any:
    import xllamacpp

    parameters = xllamacpp.CommonParams()
    parameters.model.path = str(folder.gguf)
    parameters.hostnames = ["127.0.0.1"]
    parameters.api_keys = [key]
    parameters.ui = False
    parameters.cors_origins = "null.invalid"
    parameters.n_ctx = CONTEXT_TOKENS
    # A call can only be stopped between batches.
    parameters.n_batch = parameters.n_ubatch = 32
    # Clients keep prefixes on disk instead, where they survive a restart.
    parameters.cache_ram_mib = 0
    parameters.slot_save_path = f"{folder.prefixes}{os.sep}"
    # The weights are rearranged for the processor at load time: a mapped file would double them.
    parameters.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
    # On a processor it is the slower way, by a fifth after a prefix of 2,000 tokens.
    parameters.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    parameters.cpuparams.n_threads = parameters.cpuparams_batch.n_threads = _threads()
    parameters.verbosity = 2
    return parameters


def _threads() -> int:
    """Threads wait for each other, so one more than there are free cores slows them all."""
    import psutil

    cores = min(psutil.cpu_count(logical=False) or 2, 8)
    if hasattr(os, "sched_getaffinity"):
        cores = min(cores, len(os.sched_getaffinity(0)))
    return int(os.environ.get("VIERAUGEN_MODEL_THREADS", cores))


if __name__ == "__main__":
    main(*sys.argv[1:])
