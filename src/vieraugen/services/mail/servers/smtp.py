"""Hands a message to an SMTP server, and tells a refusal from an open outcome."""

import smtplib
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress

from vieraugen.core.actions import Uncertain
from vieraugen.services.mail.servers.oauth import access_token
from vieraugen.services.mail.settings import (
    PATIENCE_SECONDS,
    SMTP_PORTS,
    MailError,
    MailSettings,
    secret,
)

# RFC 5321, 4.5.3.2.6: a server may take ten minutes over the end of the data.
_DATA_PATIENCE_SECONDS = 600


def send(settings: MailSettings, sender: str, recipients: Sequence[str], message: bytes) -> None:
    """To all recipients or to none, so that trying again cannot reach anyone twice."""
    host = settings.smtp_host
    with _session(settings) as server:
        _expect(host, sender, server.mail(sender))
        for recipient in recipients:
            _expect(host, recipient, server.rcpt(recipient))
        _hand_over(server, host, message)


def try_login(settings: MailSettings) -> None:
    """Also names the sender, which is where a server that wants a login says so."""
    with _session(settings) as server:
        if settings.sender:
            _expect(settings.smtp_host, settings.sender, server.mail(settings.sender))


@contextmanager
def _session(settings: MailSettings) -> Iterator[smtplib.SMTP]:
    host = settings.smtp_host
    try:
        with closing(_connect(settings)) as server:
            if settings.smtp_security == "starttls":
                server.starttls(context=settings.tls())
            server.ehlo_or_helo_if_needed()
            _log_in(server, settings)
            yield server
            with suppress(OSError):
                server.quit()
    except smtplib.SMTPAuthenticationError as error:
        cause = _reply(error.smtp_code, error.smtp_error)
        raise MailError("mail.login_refused", host=host, cause=cause) from None
    except (OSError, UnicodeError) as error:  # smtplib's and ssl's errors are OSErrors
        raise MailError("mail.unreachable", host=host, cause=error) from None


def _connect(settings: MailSettings) -> smtplib.SMTP:
    host, port = settings.smtp_host, settings.smtp_port or SMTP_PORTS[settings.smtp_security]
    if settings.smtp_security == "tls":
        return smtplib.SMTP_SSL(host, port, timeout=PATIENCE_SECONDS, context=settings.tls())
    return smtplib.SMTP(host, port, timeout=PATIENCE_SECONDS)


def _log_in(server: smtplib.SMTP, settings: MailSettings) -> None:
    user, password = settings.username, secret(settings.password)
    if not user:
        return
    if settings.oauth_token_url:
        proof = f"user={user}\x01auth=Bearer {access_token(settings)}\x01\x01"
        # A challenge carries the reason for a refusal, and is answered with an empty line.
        server.auth("XOAUTH2", lambda challenge=None: proof if challenge is None else "")
    elif (user + password).isascii():
        server.login(user, password)
    else:
        # smtplib encodes only ASCII; PLAIN is UTF-8 by RFC 4616.
        proof = b64encode(f"\0{user}\0{password}".encode()).decode()
        code, text = server.docmd("AUTH", f"PLAIN {proof}")
        if code != 235:
            raise smtplib.SMTPAuthenticationError(code, text)


def _hand_over(server: smtplib.SMTP, host: str, message: bytes) -> None:
    assert server.sock
    server.sock.settimeout(_DATA_PATIENCE_SECONDS)
    try:
        code, text = server.data(message)
    except smtplib.SMTPDataError as error:  # refused before any data went out
        raise MailError(
            "mail.refused", host=host, what="DATA", cause=_reply(error.smtp_code, error.smtp_error)
        ) from None
    except OSError as error:
        raise Uncertain("mail.connection_lost", host=host, cause=error) from None
    if not 200 <= code < 600:
        raise Uncertain("mail.connection_lost", host=host, cause=_reply(code, text))
    _expect(host, "DATA", (code, text))
    server.sock.settimeout(PATIENCE_SECONDS)


def _expect(host: str, what: str, reply: tuple[int, bytes]) -> None:
    if not 200 <= reply[0] < 300:
        raise MailError("mail.refused", host=host, what=what, cause=_reply(*reply))


def _reply(code: int, text: bytes | str) -> str:
    return f"{code} {text.decode(errors='replace') if isinstance(text, bytes) else text}"
