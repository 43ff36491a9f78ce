"""Text from the bytes of a user's file, which seldom says how it is encoded."""

from dataclasses import dataclass

# What programs in Western Europe write. The stricter one is tried first.
USUAL_ENCODINGS = ("utf-8", "windows-1252")
# How a file begins that is no text: today's Office formats, and the older ones with Outlook's.
ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_STRAY_ZEROS = 3


@dataclass(frozen=True)
class Decoded:
    """`start` is the length of the byte-order mark, which `text` leaves out."""

    text: str
    encoding: str
    start: int

    @property
    def is_binary(self) -> bool:
        """Fixed-width exports leave a few zero bytes in text."""
        return self.text[:2000].count("\0") > _STRAY_ZEROS


def decode(content: bytes, declared: str | None = None, *, is_html: bool = False) -> Decoded:
    """Tries the `declared` encoding, a byte-order mark, the usual ones, and only then guesses."""
    if not content:
        return Decoded("", "utf-8", 0)
    from bs4.dammit import UnicodeDammit

    known = [declared] if declared else []
    read = UnicodeDammit(content, known, user_encodings=USUAL_ENCODINGS, is_html=is_html)
    start = len(content) - len(read.markup)
    return Decoded(read.unicode_markup or "", read.original_encoding or "", start)
