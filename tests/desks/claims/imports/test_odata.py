"""Against a real SAP CAP server: `npm install --ignore-scripts --prefix tests/support/cap`."""

import shutil
import subprocess
from decimal import Decimal
from pathlib import Path

import httpx2
import pytest
from fastapi import FastAPI, Request

from tests.support import browser
from tests.support.browser import serving
from tests.support.ports import free_port
from vieraugen.errors import VieraugenError

PROJECT = Path(browser.__file__).with_name("cap")
COUNT = 1_203  # CAP pages at 1,000


@pytest.fixture(scope="module")
def cap(tmp_path_factory):
    if not shutil.which("node") or not (PROJECT / "node_modules").exists():
        pytest.skip("needs node, and: npm install --ignore-scripts --prefix tests/support/cap")
    folder = tmp_path_factory.mktemp("cap")
    shutil.copytree(PROJECT, folder, dirs_exist_ok=True, ignore=lambda *_: ["node_modules"])
    (folder / "node_modules").symlink_to((PROJECT / "node_modules").resolve())
    rows = [f"{n},S-{n},Eingegangen,Jörg {n},{n}.05,2026-03-01,false" for n in range(COUNT)]
    head = "ID,claim_number,status,claimant_name,estimated_cost,reportedOn,totalLoss"
    (folder / "srv/data").mkdir()
    (folder / "srv/data/ClaimsService-Claims.csv").write_text("\n".join([head, *rows]), "utf-8")
    port = free_port()
    command = ["node", "node_modules/@sap/cds/bin/serve.js", "--port", str(port)]
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as server,
    ):
        url = f"http://127.0.0.1:{port}/odata/v4/claims"
        try:
            with httpx2.Client(transport=httpx2.HTTPTransport(retries=8)) as client:
                client.get(url)
            yield url
        finally:
            server.terminate()


def connect(office, url, password="secret"):
    login = {"odata_user": "reader", "odata_password": password}
    mapping = {"odata_map": ["received_at=reportedOn"]}
    office.configure("claims_service", {"odata_url": url, **login, **mapping})


def test_every_page_is_imported_and_a_refresh_updates_by_number(office, cap):
    connect(office, f"{cap}/Claims")
    assert office.claims.refresh().added == COUNT
    last = office.claims.get(f"S-{COUNT - 1}")
    assert (last.claimant_name, last.estimated_cost) == ("Jörg 1202", Decimal("1202.05"))
    assert (str(last.received_at), last.extra["totalloss"]) == ("2026-03-01", "false")

    # The server outlives the test, which may run on both databases.
    status = "Freigegeben" if office.claims.get("S-7").status == "Abgelehnt" else "Abgelehnt"
    changed = httpx2.patch(f"{cap}/Claims(7)", json={"status": status}, auth=("reader", "secret"))
    assert changed.is_success
    again = office.claims.refresh()
    assert (again.added, again.updated, again.unchanged) == (0, 1, COUNT - 1)
    assert office.claims.get("S-7").status == status


@pytest.mark.parametrize(
    ("path", "password", "cause"),
    [
        ("/Claims", "wrong", "refuses access"),
        ("/", "secret", "entity set"),
        ("/No", "secret", "404"),
    ],
)
def test_a_wrong_address_or_password_is_explained(office, cap, path, password, cause):
    connect(office, cap + path, password)
    with pytest.raises(VieraugenError, match=cause):
        office.claims.refresh()
    assert office.claims.list() == []


def test_the_password_goes_only_to_the_service_in_the_settings(office):
    ours, other, asked = FastAPI(), FastAPI(), []

    @other.get("/Claims")
    def elsewhere(request: Request):
        asked.append(request.headers.get("authorization"))
        return {"value": [{"claim_number": "X-1", "status": "Eingegangen"}]}

    with serving(ours) as our_address, serving(other) as other_address:
        page = {"value": [{"claim_number": "S-1"}], "@odata.nextLink": f"{other_address}/Claims"}
        ours.get("/Claims")(lambda: page)
        connect(office, f"{our_address}/Claims")
        with pytest.raises(VieraugenError, match="another server"):
            office.claims.refresh()
        assert office.claims.refresh(f"{other_address}/Claims").added == 1
    assert asked == [None]
