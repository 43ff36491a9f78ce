"""Text from pictures, through Tesseract where it is installed."""

import io
import os
import shutil
import subprocess
from collections.abc import Iterator
from functools import cache

from vieraugen.errors import BadInput
from vieraugen.services.extract.pages import MOST_SCANNED_PAGES, Page
from vieraugen.texts import Text, say

_SECONDS_PER_PAGE = 120


def available() -> bool:
    return shutil.which("tesseract") is not None


def recognise(picture: bytes) -> str:
    """Empty if Tesseract finds no text, fails, or takes too long."""
    # Segmentation mode 1 also turns a page that was fed in sideways or upside down.
    command = ["tesseract", "stdin", "stdout", "--psm", "1", "-l", _languages()]
    # Tesseract's own threads slow it down on a machine with few cores.
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    try:
        done = subprocess.run(
            command, input=picture, capture_output=True, env=environment, timeout=_SECONDS_PER_PAGE
        )
    except subprocess.TimeoutExpired:
        return ""
    return done.stdout.decode(errors="replace").strip()


def picture(name: str, content: bytes) -> Iterator[Page | Text]:
    from PIL import Image

    from vieraugen.services.pictures import as_shown

    if not available():
        yield say("extract.scans_no_tesseract", file=name, count=1, first=1)
        return
    try:
        image = Image.open(io.BytesIO(content))
        # Further frames in a phone's JPEG are previews or depth maps, not pages.
        count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        unread = list(range(MOST_SCANNED_PAGES + 1, count + 1))
        for number in range(1, min(count, MOST_SCANNED_PAGES) + 1):
            image.seek(number - 1)
            file = io.BytesIO()
            as_shown(image).save(file, "PNG", compress_level=1)
            if text := recognise(file.getvalue()):
                yield Page(text, number, scanned=True)
            else:
                unread.append(number)
    except (OSError, SyntaxError, Image.DecompressionBombError):
        raise BadInput("extract.damaged", file=name) from None
    if unread:
        place = {"file": name, "count": len(unread), "first": min(unread)}
        yield say("extract.scans_unread", **place, limit=MOST_SCANNED_PAGES)


@cache
def _languages() -> str:
    listed = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True)
    return "+".join(each for each in ("deu", "eng") if each in listed.stdout.split()) or "eng"
