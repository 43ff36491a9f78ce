"""Downloads that may be too large to hold in memory."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO

from fastapi.responses import StreamingResponse


def download(name: str, write: Callable[[IO[bytes]], object]) -> StreamingResponse:
    """Written whole first, so that an error is a page, and a slow reader holds no transaction."""
    with ExitStack() as stack:
        file = stack.enter_context(TemporaryFile())
        write(file)
        opened = stack.pop_all()

    def chunks() -> Iterator[bytes]:
        with opened:
            file.seek(0)
            yield from iter(lambda: file.read(2**20), b"")

    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingResponse(chunks(), headers=headers, media_type="application/octet-stream")
