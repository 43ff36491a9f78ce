"""Writing a file that holds people's data."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO


@contextmanager
def private_file(path: Path) -> Iterator[IO[bytes]]:
    """Only its owner can read it, and it replaces an older one only once it is whole."""
    with TemporaryDirectory(dir=path.parent.resolve(strict=True)) as folder:
        unfinished = Path(folder, path.name)
        unfinished.touch(mode=0o600)
        with unfinished.open("wb") as stream:
            yield stream
        unfinished.replace(path)
