"""Fetches a model's weights from the Hugging Face hub, going on where the last try ended."""

import hashlib
import io
import shutil
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import httpx2
import huggingface_hub as hub
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from vieraugen.errors import ModelError
from vieraugen.models.embedded.room import gigabytes, require_disk, require_memory
from vieraugen.models.model import Readiness
from vieraugen.texts import say

_WANTED = ("*.safetensors", "config.json", "tokenizer*.json", "chat_template.jinja")
# 16-bit weights shrink to about this share at 4 bits.
_PREPARED_SHARE = 0.32


def download(repository: str, folder: Path, report: Callable[[Readiness], None]) -> Path:
    try:
        return _download(repository, folder, report)
    except (HfHubHTTPError, HFValidationError) as error:
        if isinstance(error, HfHubHTTPError) and error.response.status_code not in (401, 403, 404):
            raise ModelError("embedded.interrupted", cause=_first_line(error)) from None
        raise ModelError("embedded.no_such_model", source=repository) from None
    except (httpx2.HTTPError, OSError) as error:
        key = "embedded.interrupted" if folder.exists() else "embedded.offline"
        raise ModelError(key, cause=_first_line(error)) from None


def _download(repository: str, folder: Path, report: Callable[[Readiness], None]) -> Path:
    info = hub.model_info(repository, timeout=30)
    names = [
        file.rfilename
        for file in info.siblings or []
        if "/" not in file.rfilename and any(fnmatch(file.rfilename, p) for p in _WANTED)
    ]
    urls = {name: hub.hf_hub_url(repository, name, revision=info.sha) for name in names}
    files = {name: hub.get_hf_file_metadata(url, timeout=30) for name, url in urls.items()}
    target = folder / str(info.sha)
    for outdated in set(folder.glob("*")) - {target}:
        shutil.rmtree(outdated)

    total = sum(file.size or 0 for file in files.values())
    done = sum(path.stat().st_size for path in target.glob("*"))
    require_memory(int(total * _PREPARED_SHARE))
    require_disk(folder.parent, total - done + int(total * _PREPARED_SHARE))

    class Counted(io.FileIO):
        def write(self, data: Any, /) -> int:
            nonlocal done
            written = super().write(data)
            done += written
            message = say("embedded.downloading", done=gigabytes(done), total=gigabytes(total))
            report(Readiness("preparing", message, min(done / max(total, 1), 1)))
            return written

    target.mkdir(parents=True, exist_ok=True)
    for name, file in files.items():
        path = target / name
        # `hf_hub_download` would throw a partly fetched file away, and one file can be 5 GB.
        with Counted(path, "ab") as stream:
            http_get(
                urls[name],
                stream,
                resume_size=stream.tell(),
                headers=build_hf_headers(),
                expected_size=file.size,
            )
        _verify(path, file.etag)
    return target


def _verify(path: Path, etag: str | None) -> None:
    """The hub's tag of a large file is its SHA-256."""
    if etag and len(etag) == 64:
        with path.open("rb") as stream:
            intact = hashlib.file_digest(stream, "sha256").hexdigest() == etag
        if not intact:
            path.unlink()
            raise OSError(f"{path.name} arrived damaged")


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0][:200] or type(error).__name__
