"""A stand-in for Microsoft's token service and Graph, after their documentation.

It covers `message: delta`, `Get MIME content of a message`, `user: sendMail` and throttling.
"""

import json
import re
from base64 import b64decode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.services.mail.smtp_server import TOKEN

SECRET, PAGE = "client-secret", 2


class Microsoft(ThreadingHTTPServer):
    def __init__(self, tls):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"https://127.0.0.1:{self.server_port}"
        self.inboxes, self.sent, self.downloads, self.grants = {}, [], 0, []
        self.throttle, self.links_expired, self.send_status = 0, False, 202
        self.oauth = {
            "oauth_token_url": f"{self.url}/tenant/oauth2/v2.0/token",
            "oauth_client_id": "client",
            "oauth_client_secret": SECRET,
        }

    def settings(self, *mailboxes):
        graph = {"graph_url": f"{self.url}/v1.0", "graph_mailboxes": ", ".join(mailboxes)}
        return self.oauth | graph


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path.endswith("/token"):
            self._token(dict(parse_qsl(body.decode())))
        elif self._admitted():
            user = re.fullmatch(r"/v1.0/users/(.+)/sendMail", self.path)[1]
            assert self.headers["Content-Type"] == "text/plain"
            if self.server.send_status != 202:
                self._error(self.server.send_status, "ErrorSendAsDenied")
                return
            self.server.sent.append((user, b64decode(body, validate=True)))
            self._answer(202, b"")

    def do_GET(self):
        if not self._admitted():
            return
        url = urlsplit(self.path)
        user, resource = re.fullmatch(r"/v1.0/users/([^/]+)/(.+)", url.path).groups()
        inbox = self.server.inboxes.get(user)
        if inbox is None:
            self._error(404, "ErrorInvalidUser")
        elif resource == "mailFolders/inbox/messages/delta":
            self._delta(url, inbox)
        else:
            self.server.downloads += 1
            message_id = unquote(re.fullmatch(r"messages/([^/]+)/\$value", resource)[1])
            self._answer(200, inbox[int(message_id.removeprefix("AA/k="))])

    def _token(self, form):
        self.server.grants.append(form)
        if form.get("client_secret") == SECRET:
            self._answer(200, {"token_type": "Bearer", "expires_in": 3599, "access_token": TOKEN})
        else:
            self._answer(401, {"error": "invalid_client", "error_description": "AADSTS7000215"})

    def _delta(self, url, inbox):
        query = dict(parse_qsl(url.query))
        if "$deltatoken" in query and self.server.links_expired:
            self._error(410, "SyncStateNotFound")
            return
        start = int(query.get("$skiptoken") or query.get("$deltatoken") or 0)
        end = min(start + PAGE, len(inbox))
        entries = [
            {"id": f"AA/k={n}", "receivedDateTime": f"2026-03-02T08:{n:02}:00Z"}
            for n in range(start, end)
        ]
        entries.append({"id": "gone", "@removed": {"reason": "deleted"}})
        link, token = ("nextLink", "skiptoken") if end < len(inbox) else ("deltaLink", "deltatoken")
        address = f"{self.server.url}{url.path}?${token}={end}"
        self._answer(200, {"value": entries, f"@odata.{link}": address})

    def _admitted(self):
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            self._error(401, "InvalidAuthenticationToken")
        elif self.server.throttle:
            self.server.throttle -= 1
            self._error(429, "TooManyRequests")
        else:
            return True
        return False

    def _error(self, status, code):
        self._answer(status, {"error": {"code": code, "message": code}})

    def _answer(self, status, body):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        if status == 429:
            self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
