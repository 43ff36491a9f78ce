"""Microsoft 365 through Graph: the inbox by delta query, and `sendMail`, both as MIME."""

import time
from base64 import b64encode
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from typing import Any
from urllib.parse import quote

import httpx2

from vieraugen.core.actions import Uncertain
from vieraugen.services.mail.servers.fetched import LARGEST_BYTES, Fetched
from vieraugen.services.mail.servers.oauth import access_token
from vieraugen.services.mail.settings import PATIENCE_SECONDS, MailError, MailSettings

_HOST = "Microsoft Graph"
_TRIES = 5
_LONGEST_WAIT_SECONDS = 120
_THROTTLED, _BUSY = (429,), (429, 503, 504)
# Immutable ids stay valid when a mail is moved while we read.
_PREFER = 'IdType="ImmutableId", odata.maxpagesize=50'


class _Graph:
    def __init__(self, settings: MailSettings, client: httpx2.Client) -> None:
        self._settings, self._client = settings, client
        self._scope = str(httpx2.URL(settings.graph_url).join("/.default"))
        self._log_in()

    def user(self, address: str) -> str:
        return f"{self._settings.graph_url}/users/{quote(address, safe='@')}"

    def get(self, url: str) -> httpx2.Response:
        # The token goes nowhere else, whatever a next link says.
        if not url.startswith(f"{self._settings.graph_url}/"):
            raise MailError("mail.server_error", host=_HOST, cause=url)
        return self._request("GET", url, _BUSY, headers={"Prefer": _PREFER})

    def post(self, url: str, text: bytes) -> httpx2.Response:
        headers = {"Content-Type": "text/plain"}
        return self._request("POST", url, _THROTTLED, headers=headers, content=text)

    def _request(
        self, method: str, url: str, again_on: tuple[int, ...], **details: Any
    ) -> httpx2.Response:
        """The response's content is still to be read."""
        for attempt in range(_TRIES):
            request = self._client.build_request(method, url, **details)
            response = self._client.send(request, stream=True)
            asked = response.headers.get("Retry-After", "")
            wait = int(asked) if asked.isdecimal() else 2**attempt
            expired = response.status_code == 401 and attempt == 0
            busy = response.status_code in again_on and wait <= _LONGEST_WAIT_SECONDS
            if attempt == _TRIES - 1 or not (expired or busy):
                break
            response.close()
            if expired:
                self._log_in()
            else:
                time.sleep(wait)
        return response

    def _log_in(self) -> None:
        token = access_token(self._settings, self._scope)
        self._client.headers["Authorization"] = f"Bearer {token}"


def new_mail(settings: MailSettings, address: str, cursor: str) -> Iterator[Fetched]:
    """The cursor is Graph's next link or delta link."""
    with _session(settings) as graph:
        start = _first_page(graph, address)
        url = cursor or start
        while True:
            response = graph.get(url)
            if response.status_code == 410 and cursor:  # the link has expired
                response.close()
                url, cursor = start, ""
                continue
            page = _checked(response).json()
            for entry in page["value"]:
                # An entry without the time only reports a removal or a change of read state.
                if "receivedDateTime" in entry and "@removed" not in entry:
                    content = _content(graph, address, entry["id"])
                    yield Fetched(url, content, datetime.fromisoformat(entry["receivedDateTime"]))
            url = page.get("@odata.nextLink") or page["@odata.deltaLink"]
            yield Fetched(url)
            if "@odata.nextLink" not in page:
                return


def send(settings: MailSettings, sender: str, message: bytes) -> None:
    """Graph itself leaves the copy in Sent Items."""
    with _session(settings) as graph:
        try:
            response = graph.post(f"{graph.user(sender)}/sendMail", b64encode(message))
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            raise
        except httpx2.HTTPError as error:
            raise Uncertain("mail.connection_lost", host=_HOST, cause=error) from None
        with closing(response):
            if response.is_server_error:
                raise Uncertain("mail.connection_lost", host=_HOST, cause=response.status_code)
            if not response.is_success:
                raise MailError("mail.refused", host=_HOST, what=sender, cause=_cause(response))


def try_mailboxes(settings: MailSettings) -> None:
    with _session(settings) as graph:
        for address in settings.mailboxes:
            _checked(graph.get(_first_page(graph, address)))


def _first_page(graph: _Graph, address: str) -> str:
    return f"{graph.user(address)}/mailFolders/inbox/messages/delta?$select=receivedDateTime"


@contextmanager
def _session(settings: MailSettings) -> Iterator[_Graph]:
    try:
        with httpx2.Client(verify=settings.tls(), timeout=PATIENCE_SECONDS) as client:
            yield _Graph(settings, client)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise MailError("mail.unreachable", host=_HOST, cause=error) from None
    except (KeyError, ValueError) as error:
        raise MailError("mail.server_error", host=_HOST, cause=repr(error)) from None


def _content(graph: _Graph, address: str, message_id: str) -> bytes | None:
    url = f"{graph.user(address)}/messages/{quote(message_id, safe='')}/$value"
    with closing(graph.get(url)) as response:
        if response.status_code == 404:  # deleted since it was listed
            return None
        if not response.is_success:
            _checked(response)
        content = bytearray()
        for chunk in response.iter_bytes():
            content += chunk
            if len(content) > LARGEST_BYTES:
                break
        return bytes(content)


def _checked(response: httpx2.Response) -> httpx2.Response:
    if not response.is_success:
        raise MailError("mail.server_error", host=_HOST, cause=_cause(response))
    response.read()
    return response


def _cause(response: httpx2.Response) -> str:
    response.read()
    try:
        return f"{response.status_code} {response.json()['error']['message']}"
    except (KeyError, TypeError, ValueError):
        return f"{response.status_code} {response.reason_phrase}"
