from tests.services.mail.conftest import (  # noqa: F401
    authority,
    dovecot,
    imap,
    microsoft,
    smtp,
    start_smtp,
    tls,
)
