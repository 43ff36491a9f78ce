from dataclasses import replace
from datetime import timedelta

import pytest
from fastapi.testclient import TestClient
from prometheus_client.parser import text_string_to_metric_families

from tests.support.browser import app_for
from tests.support.postgres import on_both_databases
from vieraugen import Office
from vieraugen.core import audit, worker
from vieraugen.store.database import Store
from vieraugen.surfaces.operations.health import glance
from vieraugen.surfaces.web.rate import Allowance

MAIL = {"to": "eva@example.org", "subject": "Ihre Rechnung", "body": "Guten Tag"}


def doctor(cli):
    ran = cli("doctor", "--json")
    return ran.status, {line["check"]: line["severity"] for line in ran.lines}


def stranger(ctx, host="127.0.0.1", address="192.0.2.1"):
    return TestClient(app_for(ctx), base_url=f"http://{host}", client=(address, 1))


def test_doctor_says_what_a_new_home_lacks_and_stops_when_it_is_there(ctx, cli, tmp_path):
    status, found = doctor(cli)
    assert (status, found["no-backup"], found["no-worker"]) == (0, "warning", "warning")

    cli("backup", tmp_path / "backup.zip")
    with worker.working(ctx):
        _, found = doctor(cli)
    assert (found["last-backup"], found["workers"], found["audit"]) == ("info",) * 3

    later = replace(ctx, now=lambda: ctx.now() + timedelta(days=3))
    warnings = {finding.rule for finding in glance(later) if finding.severity == "warning"}
    assert {"last-backup", "no-worker"} <= warnings


def test_doctor_fails_on_a_changed_audit_log(ctx, draft, cli):
    with ctx.store.write() as db:
        db.execute(audit.contents.update().values(content="{}"))
    status, found = doctor(cli)
    assert (status, found["audit"]) == (1, "error")


def test_doctor_logs_in_to_the_mail_server_and_sends_nothing(office, smtp, cli):
    assert (doctor(cli)[1]["mail"], smtp.envelopes) == ("info", [])

    office.configure("mail", {"password": "wrong"})
    office.proposals.approve(office.proposals.create("mail.send", MAIL).id, revision=1)
    status, found = doctor(cli)
    assert (status, found["mail"], found["failed-effects"]) == (1, "error", "warning")


@pytest.mark.parametrize(
    ("url", "rule"),
    [
        ("https://office.example.com", "public-url"),
        ("http://office.example.com", "public-url-unencrypted"),
        ("office.example.com", "bad-public-url"),
        ("https://example.com/office", "bad-public-url"),
    ],
)
def test_doctor_judges_the_public_address(cli, monkeypatch, url, rule):
    monkeypatch.setenv("VIERAUGEN_PUBLIC_URL", url)
    assert rule in doctor(cli)[1]


def test_probes_need_no_login_and_readiness_follows_the_database(ctx, tmp_path):
    up = stranger(ctx, "10.0.0.7")
    assert [up.get(f"/health/{p}").json() for p in ("live", "ready")] == [{"status": "ok"}] * 2

    down = stranger(replace(ctx, store=Store(f"sqlite:///{tmp_path}/gone/vieraugen.db")))
    assert down.get("/health/live").status_code == 200
    answer = down.get("/health/ready")
    assert (answer.status_code, answer.json()) == (503, {"status": "unavailable"})


def test_metrics_are_closed_unless_a_token_is_set(web):
    assert web.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 401


@on_both_databases
def test_metrics_count_what_another_process_did(office, draft):
    office.proposals.approve(draft.id, revision=1)
    with Office.open(metrics_token="sesame") as other:
        scraper = stranger(other.ctx)
        assert scraper.get("/metrics", headers={"Authorization": "Bearer no"}).status_code == 401
        text = scraper.get("/metrics", headers={"Authorization": "Bearer sesame"}).text

    samples = (s for family in text_string_to_metric_families(text) for s in family.samples)
    values = {(sample.name, *sample.labels.values()): sample.value for sample in samples}
    assert values["vieraugen_proposals", "done"] == 1
    assert values["vieraugen_proposals", "failed"] == values["vieraugen_jobs",] == 0
    assert "Müller" not in text


def test_a_flood_is_told_how_long_to_wait_and_holds_up_nobody_else(database):
    with Office.open(requests_per_minute=1) as office:
        app = app_for(office.ctx)
    flood, other = (
        TestClient(app, base_url="http://127.0.0.1", client=(address, 1))
        for address in ("192.0.2.1", "192.0.2.2")
    )
    answers = [flood.get("/static/app.css") for _ in range(3)]
    assert (answers[0].status_code, answers[-1].status_code) == (200, 429)
    assert 0 < int(answers[-1].headers["Retry-After"]) <= 60
    assert other.get("/static/app.css").status_code == flood.get("/health/live").status_code == 200


def test_the_allowance_begins_anew_each_minute():
    allowance = Allowance(2, iter([0, 1, 20, 60]).__next__)
    assert [allowance.wait_for("a") for _ in range(4)] == [0, 0, 40, 0]


def test_without_a_login_no_large_body_is_read(ctx):
    assert stranger(ctx).post("/contacts/import", content=b"x" * 20_000).status_code == 401


def test_behind_a_proxy_only_the_public_origin_may_post(database):
    with Office.open(public_url="https://office.example.com:8443") as office:
        proxy = stranger(office.ctx, "office.example.com")
        origins = ("https://office.example.com:8443", "https://office.example.com:9999")
        answers = [proxy.post("/logout", headers={"Origin": origin}) for origin in origins]
    assert [answer.status_code for answer in answers] == [401, 403]
