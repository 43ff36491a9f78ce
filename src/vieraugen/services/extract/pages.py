"""What comes out of a file, and the limits on it."""

from dataclasses import dataclass

from vieraugen.texts import Text

LARGEST_FILE = 50_000_000
LARGEST_UNPACKED = 200_000_000
MOST_PAGES = 2_000
MOST_CHARACTERS = 5_000_000
MOST_SCANNED_PAGES = 30


@dataclass(frozen=True)
class Page:
    """`number` counts from 1, and is `None` in a format without pages.

    `part` names a workbook's sheet or a mail's attachment.
    """

    text: str
    number: int | None = None
    part: str | None = None
    scanned: bool = False


@dataclass(frozen=True)
class Extracted:
    """`notes` say what was left unread, and why."""

    media_type: str
    pages: tuple[Page, ...]
    notes: tuple[Text, ...] = ()

    @property
    def text(self) -> str:
        return "\n\n".join(page.text for page in self.pages)
