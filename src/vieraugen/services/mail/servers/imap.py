"""Reads folders over IMAP without changing them, and files copies of sent mail."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC

from imapclient import SEEN, IMAPClient
from imapclient.exceptions import IMAPClientError, LoginError
from imapclient.imapclient import SENT

from vieraugen.services.mail.servers.fetched import LARGEST_BYTES, Fetched
from vieraugen.services.mail.servers.oauth import access_token
from vieraugen.services.mail.settings import (
    IMAP_PORTS,
    PATIENCE_SECONDS,
    MailError,
    MailSettings,
    secret,
)

# One byte past the limit is enough to know that a mail is too large.
_CONTENT = f"BODY.PEEK[]<0.{LARGEST_BYTES + 1}>"


def new_mail(settings: MailSettings, folder: str, cursor: str) -> Iterator[Fetched]:
    """The cursor is UIDVALIDITY and the last UID. If the first changes, UIDs start over."""
    with _session(settings) as server:
        validity = str(server.select_folder(folder, readonly=True)[b"UIDVALIDITY"])
        known_validity, _, known_uid = cursor.partition(":")
        last = int(known_uid) if known_validity == validity else 0
        # RFC 9051, 6.4.9: a range up to * always includes the newest mail, even a known one.
        for uid in sorted(uid for uid in server.search(["UID", f"{last + 1}:*"]) if uid > last):
            # Nothing comes back for a mail that has been deleted meanwhile.
            if data := server.fetch([uid], [_CONTENT, "INTERNALDATE"]).get(uid):
                received_at = data[b"INTERNALDATE"].astimezone(UTC)
                yield Fetched(f"{validity}:{uid}", data[b"BODY[]<0>"] or b"", received_at)


def file_as_sent(settings: MailSettings, message_id: str, message: bytes) -> None:
    """Unless the provider has filed it there itself."""
    with _session(settings) as server:
        folder = settings.sent_folder or server.find_special_folder(SENT) or "Sent"
        if not server.folder_exists(folder):
            server.create_folder(folder)
        server.select_folder(folder, readonly=True)
        if not server.search(["HEADER", "Message-ID", message_id]):
            server.append(folder, message, [SEEN])


def try_folders(settings: MailSettings) -> None:
    with _session(settings) as server:
        for folder in settings.folders:
            server.select_folder(folder, readonly=True)


@contextmanager
def _session(settings: MailSettings) -> Iterator[IMAPClient]:
    host, security = settings.imap_host, settings.imap_security
    try:
        with IMAPClient(
            host,
            settings.imap_port or IMAP_PORTS[security],
            ssl=security == "tls",
            ssl_context=settings.tls(),
            timeout=PATIENCE_SECONDS,
        ) as server:
            server.normalise_times = False
            if security == "starttls":
                server.starttls(settings.tls())
            _log_in(server, settings)
            yield server
    except LoginError as error:
        raise MailError("mail.login_refused", host=host, cause=error) from None
    except IMAPClientError as error:
        raise MailError("mail.server_error", host=host, cause=error) from None
    except (OSError, UnicodeError) as error:
        raise MailError("mail.unreachable", host=host, cause=error) from None


def _log_in(server: IMAPClient, settings: MailSettings) -> None:
    user, password = settings.username, secret(settings.password)
    if settings.oauth_token_url:
        server.oauth2_login(user, access_token(settings))
    elif (user + password).isascii():
        server.login(user, password)
    else:
        server.plain_login(user, password)  # LOGIN takes only ASCII; PLAIN is UTF-8
