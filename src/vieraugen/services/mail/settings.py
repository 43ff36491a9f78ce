"""The mail section of the settings."""

import ssl
from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal

from pydantic import Field, SecretStr, field_validator

from vieraugen.core.preferences import Preferences
from vieraugen.core.records import Line
from vieraugen.errors import BadInput, VieraugenError
from vieraugen.services.mail.addresses import deliverable

Security = Literal["starttls", "tls", "plain"]
Port = Annotated[int, Field(ge=1, le=65535)]
SMTP_PORTS: dict[Security, int] = {"starttls": 587, "tls": 465, "plain": 25}
IMAP_PORTS: dict[Security, int] = {"starttls": 143, "tls": 993, "plain": 143}
PATIENCE_SECONDS = 60


class MailError(VieraugenError):
    """A mail service cannot be reached, or has said no. Nothing was sent."""


class MailSettings(Preferences):
    key = "mail"
    rarely_needed: ClassVar[tuple[str, ...]] = (
        *("oauth_token_url", "oauth_client_id", "oauth_client_secret", "oauth_refresh_token"),
        *("oauth_scope", "graph_mailboxes", "graph_url", "ca_file"),
    )

    sender: Line = ""
    sender_name: Line = ""
    smtp_host: Line = ""
    smtp_port: Port | None = None
    smtp_security: Security = "starttls"
    imap_host: Line = ""
    imap_port: Port | None = None
    imap_security: Security = "tls"
    imap_folders: Line = "INBOX"
    sent_folder: Line = ""
    username: Line = ""
    password: SecretStr | None = None
    fetch_minutes: Annotated[int, Field(ge=0, le=1440)] = 5
    oauth_token_url: Line = ""
    oauth_client_id: Line = ""
    oauth_client_secret: SecretStr | None = None
    oauth_refresh_token: SecretStr | None = None
    oauth_scope: Line = ""
    graph_mailboxes: Line = ""
    graph_url: Line = "https://graph.microsoft.com/v1.0"
    ca_file: Line = ""

    @field_validator("sender")
    @classmethod
    def _an_address(cls, sender: str) -> str:
        if sender and not deliverable(sender):
            raise BadInput("finding.mail-address", address=sender)
        return sender

    @field_validator("oauth_token_url", "graph_url")
    @classmethod
    def _encrypted(cls, url: str) -> str:
        if url and not url.startswith("https://"):
            raise BadInput("mail.needs_https", url=url)
        return url.rstrip("/")

    @property
    def mailboxes(self) -> list[str]:
        return _listed(self.graph_mailboxes)

    @property
    def folders(self) -> list[str]:
        return _listed(self.imap_folders) or ["INBOX"]

    @property
    def route(self) -> str:
        """What carries mail out; empty if nothing does."""
        return self.smtp_host or ("Microsoft 365" if self.mailboxes else "")

    @property
    def receives(self) -> bool:
        return bool(self.imap_host or self.mailboxes)

    def destinations(self) -> Mapping[str, set[str]]:
        connections = (
            ("smtp", self.smtp_host, self.smtp_port, self.smtp_security),
            ("imap", self.imap_host, self.imap_port, self.imap_security),
        )
        servers = {
            f"{protocol}+{security}://{host}:{port}"
            for protocol, host, port, security in connections
            if host
        }
        # What these two secrets buy, the access token, goes to the servers as well.
        with_tokens = {*servers, self.oauth_token_url, self.graph_url} - {""}
        return {
            "password": servers,
            "oauth_client_secret": with_tokens,
            "oauth_refresh_token": with_tokens,
        }

    def tls(self) -> ssl.SSLContext:
        """Checks certificate and host name, against the system's authorities and `ca_file`."""
        import truststore

        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if self.ca_file:
            try:
                context.load_verify_locations(self.ca_file)
            except OSError as error:
                raise MailError("mail.bad_ca_file", file=self.ca_file, cause=error) from None
        return context


def secret(value: SecretStr | None) -> str:
    return value.get_secret_value() if value else ""


def _listed(names: str) -> list[str]:
    return [name.strip() for name in names.split(",") if name.strip()]
