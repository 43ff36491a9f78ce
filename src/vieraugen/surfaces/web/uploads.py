"""The files that a form has sent."""

from collections.abc import Iterator

from starlette.datastructures import FormData, UploadFile

from vieraugen.surfaces.web.progress import Progress


def each_file(posted: FormData, largest: int, progress: Progress) -> Iterator[tuple[str, bytes]]:
    """One byte past `largest` is read, so that whoever takes the file can refuse it."""
    sent = [file for file in posted.getlist("files") if isinstance(file, UploadFile)]
    for done, file in enumerate(sent):
        progress(done / len(sent))
        if file.filename:
            yield file.filename, file.file.read(largest + 1)
