"""What a model has written for a mail, without the parts that code writes."""

import re

_FRAME = re.compile(
    r"^(Sehr geehrte|Liebe|Hallo|Guten Tag|Dear|Hello|Hi)r?\b[^,\n]{0,50},"
    r"|(Mit freundlichen Grüßen|Freundliche Grüße|(Kind|Best) regards|Sincerely)(?s:.{0,80})$"
)


def unframed(written: str) -> str:
    """A small model adds a greeting and a close of its own, even when told not to."""
    text = _FRAME.sub("", written).strip()
    return text[:1].upper() + text[1:]
