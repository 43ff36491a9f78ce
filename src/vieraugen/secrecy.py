"""Keeps passwords and keys out of what other programs say back: their errors, and our logs.

We never write a secret ourselves. But a server may quote the key that it refuses, and a library
the header that it cannot send. So each secret is remembered as it is loaded, and masked there.
"""

import logging
import re
from functools import cache
from typing import Any
from urllib.parse import quote, quote_plus

MASK = "***"
# A shorter one would be masked within ordinary words, which would give it away.
_SHORTEST = 6
_IN_A_URL = re.compile(
    r"(?P<user>://[^\s/:@]*:)[^\s/]+(?=@)"
    r"|(?P<name>[?&][\w-]{0,30}(?:password|secret|token|api[_-]?key)=)[^\s&'\"]+",
    re.IGNORECASE,
)
_known: set[str] = set()


def remember(secret: str | None) -> None:
    if secret and len(secret.strip()) >= _SHORTEST and secret not in _known:
        escaped = repr(secret.encode(errors="replace"))[2:-1]
        plain = secret.encode(errors="replace").decode()
        _known.update({secret, secret.strip(), escaped, quote(plain, safe=""), quote_plus(plain)})


def masked(text: str) -> str:
    for secret in sorted(_known.copy(), key=len, reverse=True):
        text = text.replace(secret, MASK)
    return _IN_A_URL.sub(lambda found: (found["user"] or found["name"]) + MASK, text)


def is_url_with_secret(text: str) -> bool:
    return "://" in text and _IN_A_URL.search(text) is not None


@cache
def mask_logs() -> None:
    """For every logger of this process, the libraries' too."""
    make = logging.getLogRecordFactory()

    def make_masked(*arguments: Any, **named: Any) -> logging.LogRecord:
        record = make(*arguments, **named)
        if (message := masked(record.getMessage())) != record.getMessage():
            record.msg, record.args = message, ()
        if record.exc_info:
            record.exc_text = masked(logging.Formatter().formatException(record.exc_info))
        return record

    logging.setLogRecordFactory(make_masked)
