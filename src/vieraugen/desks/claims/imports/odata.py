"""Claims from an OData v4 entity set, as SAP CAP serves one. They are imported like a file."""

import csv
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from pydantic import SecretStr

from vieraugen.core.context import Context
from vieraugen.core.preferences import Preferences
from vieraugen.core.records import Line
from vieraugen.desks.claims.imports.files import open_table
from vieraugen.errors import BadInput, VieraugenError
from vieraugen.secrecy import masked
from vieraugen.services.tables import Conventions, Table, parse_map

if TYPE_CHECKING:
    import httpx2

_PATIENCE_SECONDS = 60


class ClaimsService(Preferences):
    key = "claims_service"
    odata_url: str = ""
    odata_user: Line = ""
    odata_password: SecretStr = SecretStr("")
    odata_token: SecretStr = SecretStr("")
    odata_map: tuple[Line, ...] = ()

    def destinations(self) -> Mapping[str, set[str]]:
        """Another `$filter` is the same service."""
        service = {self.odata_url.partition("?")[0]} - {""}
        return {"odata_password": service, "odata_token": service}


class ServiceError(VieraugenError):
    """The service is out of reach, refuses us, or does not speak OData v4."""


@contextmanager
def fetched(ctx: Context, url: str | None, chosen: Mapping[str, str]) -> Iterator[Table]:
    """Without `url`, the service in the settings. Only that one is sent its credentials."""
    import httpx2

    ctx.require_person()
    ctx.require("claims", "approve")
    with ctx.store.read() as db:
        service = ClaimsService.load(db)
    if url and url != service.odata_url:
        ctx.require("claims", "administer")
        service = ClaimsService(odata_url=url)
    if not service.odata_url:
        raise BadInput("claims.service.unset")
    with TemporaryDirectory(dir=ctx.settings.home) as folder:
        path = Path(folder, "OData")
        try:
            address = httpx2.URL(service.odata_url)
            with _client(service) as client:
                _save(_entities(client, address), path)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise ServiceError("claims.service.failed", cause=error) from None
        table = open_table(path, {**parse_map(service.odata_map), **chosen}, Conventions("point"))
        table.sheet.file = f"{address.host}{address.path}"
        yield table


def _client(service: ClaimsService) -> "httpx2.Client":
    import httpx2

    # IEEE754Compatible has decimals sent as strings, so that none is rounded on the way.
    headers = {"Accept": "application/json;IEEE754Compatible=true", "OData-MaxVersion": "4.0"}
    if token := service.odata_token.get_secret_value():
        headers["Authorization"] = f"Bearer {token}"
    login = (service.odata_user, service.odata_password.get_secret_value())
    auth = login if service.odata_user else None
    return httpx2.Client(headers=headers, auth=auth, timeout=_PATIENCE_SECONDS)


def _entities(client: "httpx2.Client", first: "httpx2.URL") -> Iterator[dict[str, Any]]:
    """Follows `@odata.nextLink`, which CAP gives relative to the request, on the same host only."""
    url, seen = first, set()
    while True:
        seen.add(url)
        page = _page(client.get(url))
        yield from page["value"]
        if not (link := page.get("@odata.nextLink")):
            return
        url = url.join(str(link))
        if url in seen or (url.scheme, url.netloc) != (first.scheme, first.netloc):
            raise ServiceError("claims.service.bad_link", link=link)


def _page(response: "httpx2.Response") -> dict[str, Any]:
    if response.status_code in (401, 403):
        raise ServiceError("claims.service.refused", status=response.status_code)
    if not response.is_success:
        cause = f"HTTP {response.status_code} {masked(response.text)[:200]}"
        raise ServiceError("claims.service.failed", cause=cause)
    try:
        page: dict[str, Any] = response.json(parse_float=Decimal)
        listed = all(isinstance(entity, dict) for entity in page["value"])
    except (ValueError, KeyError, TypeError):
        listed = False
    # The service's root lists its entity sets in the same shape; its context has no fragment.
    if not listed or str(page.get("@odata.context")).endswith("$metadata"):
        raise ServiceError("claims.service.no_entities")
    return page


def _save(entities: Iterator[dict[str, Any]], path: Path) -> None:
    """In two passes, since an entity may have properties that the first one lacks."""
    names: dict[str, None] = {}
    with path.with_suffix(".jsonl").open("w+") as spool:
        for entity in entities:
            cells = dict(_flat(entity))
            names |= dict.fromkeys(cells)
            print(json.dumps(cells), file=spool)
        spool.seek(0)
        with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
            writer = csv.DictWriter(file, names, quoting=csv.QUOTE_ALL)
            writer.writeheader()
            writer.writerows(map(json.loads, spool))


def _flat(entity: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in entity.items():
        if "@" in name:
            continue
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}_")
        elif isinstance(value, list | bool):
            yield prefix + name, json.dumps(value, ensure_ascii=False, default=str)
        else:
            yield prefix + name, "" if value is None else str(value)
