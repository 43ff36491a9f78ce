"""A file that a person hands in, by its path or through the browser."""

from pathlib import Path

from vieraugen.errors import BadInput
from vieraugen.services.tables import Upload

FileGiven = str | Path | Upload
LARGEST_MB = 50
LARGEST_BYTES = LARGEST_MB * 1_000_000


def read_upload(file: FileGiven) -> Upload:
    if not isinstance(file, Upload):
        try:
            with Path(file).open("rb") as stream:
                file = Upload(Path(file).name, stream.read(LARGEST_BYTES + 1))
        except OSError as error:
            raise BadInput("table.unreadable", file=file, cause=error.strerror) from None
    if len(file.content) > LARGEST_BYTES:
        raise BadInput("contact.file_too_large", file=file.name, limit=LARGEST_MB)
    return file
