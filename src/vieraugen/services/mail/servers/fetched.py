"""What a server hands over while a mailbox is fetched."""

from dataclasses import dataclass
from datetime import datetime

LARGEST_MEGABYTES = 50
LARGEST_BYTES = LARGEST_MEGABYTES * 1_000_000


@dataclass(frozen=True)
class Fetched:
    """`cursor` is where the next fetch may begin once this is stored; it may come without a mail.

    `content` ends shortly after `LARGEST_BYTES`.
    """

    cursor: str
    content: bytes | None = None
    received_at: datetime | None = None
