"""A real SMTP server on loopback, which can be told to misbehave."""

from base64 import b64decode
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.ports import free_port

USER, PASSWORD, TOKEN = "schaden@firma.example", "grüne Tür 7", "token-1"


class SmtpServer:
    def __init__(self, security, tls):
        self.envelopes, self.logins = [], []
        self.unknown_recipients, self.reply, self.hang_up = set(), "250 OK", False
        encryption = {
            "starttls": {"tls_context": tls, "require_starttls": True},
            "tls": {"ssl_context": tls},
            "plain": {},
        }[security]
        self.controller = Controller(
            self,
            hostname="127.0.0.1",
            port=free_port(),
            authenticator=self._authenticate,
            auth_require_tls=security == "starttls",
            **encryption,
        )
        self.settings = {
            "smtp_host": "127.0.0.1",
            "smtp_port": self.controller.port,
            "smtp_security": security,
            "sender": USER,
            "username": USER,
            "password": PASSWORD,
        }

    @property
    def messages(self):
        return [message_from_bytes(e.content, policy=policy.default) for e in self.envelopes]

    def _authenticate(self, server, session, envelope, mechanism, given):
        self.logins.append(mechanism)
        right = (given.login.decode(), given.password.decode()) == (USER, PASSWORD)
        return AuthResult(success=right, handled=False)

    async def auth_XOAUTH2(self, server, arguments):
        self.logins.append("XOAUTH2")
        right = b64decode(arguments[1]).decode() == f"user={USER}\1auth=Bearer {TOKEN}\1\1"
        return AuthResult(success=right, handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.unknown_recipients:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.reply.startswith("2"):
            self.envelopes.append(envelope)
        if self.hang_up:
            server.transport.abort()
        return self.reply
