import io
import json
import subprocess
import zipfile
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
import sqlalchemy as sa

from tests.services.mail import letters
from tests.support import firm
from tests.support.bills import e_invoice
from tests.support.people import person
from tests.support.postgres import on_both_databases
from vieraugen.core import actors, audit, runs
from vieraugen.core.idempotency import idempotency_keys
from vieraugen.desks.claims.reports import saved
from vieraugen.desks.exercises import demo_bank
from vieraugen.desks.exercises.estate import changing_assets
from vieraugen.desks.exercises.play.demo import play_through
from vieraugen.desks.exercises.play.records import attendees
from vieraugen.desks.invoicing import recurring
from vieraugen.desks.invoicing.invoices import invoice_files
from vieraugen.errors import BadInput, Forbidden, Refused
from vieraugen.services.documents import documents
from vieraugen.services.query.query import Query
from vieraugen.services.search.index import passages
from vieraugen.surfaces.python import Proposals, ask

NAME, ADDRESS = "Quirina Zwölfbaum", "qz@zwoelfbaum.example"
HOME = {"street": "Nebelkrähenweg 7", "postcode": "50667", "city": "Köln", "phone": "0221 998877"}
TRACES = (b"quirina", b"lfbaum", b"nebelkr", b"998877", b"k-qz 77")
WHO = {"name": NAME, "email": ADDRESS}


def done(office, action, draft):
    card = office.proposals.create(action, draft)
    card = office.proposals.approve(card.id, revision=card.revision)
    assert card.status == "done"
    return card


def receive(office, **parts):
    letters.receive(office, letters.letter(**parts))


def tables_with_traces(ctx, traces=TRACES):
    """Every table that the database has, also those of the full-text index."""
    found = set()
    with ctx.store.read() as db:
        for table in sa.inspect(db).get_table_names():
            for row in db.exec_driver_sql(f'SELECT * FROM "{table}"'):
                cells = (c if isinstance(c, bytes) else str(c).encode() for c in row)
                if any(trace in cell.lower() for cell in cells for trace in traces):
                    found.add(table)
    return found


def erase_twelve_years_on(ctx):
    later = Proposals(replace(ctx, now=lambda: ctx.now() + timedelta(days=12 * 366)))
    return later.approve(later.create("person.erase", WHO).id, revision=1)


def fates(card):
    return {f"{item['kind']} {item['id']}": item for item in card.payload["items"]}


@pytest.fixture
def model():
    """None is set up, so a request is on record with the answer that says so."""


@pytest.fixture
def known_everywhere(office, ctx, tmp_path):
    """She has left traces at every desk, and nothing that the law says to keep."""
    firm.set_up(office)
    done(office, "contact.create", {**WHO, **HOME, "kind": "person"})
    done(office, "contact.create", {"name": "Ulme AG", "contact_person": NAME, "city": "Bonn"})
    files = {"Brief.txt": f"Gruß, {NAME}, {HOME['street']}".encode()}
    receive(office, sender=f"{NAME} <{ADDRESS}>", text="Guten Tag", files=files)
    receive(office, sender="other@post.example", text="Unrelated", subject="Other")
    done(office, "mail.send", {"to": [ADDRESS], "subject": "Hallo", "body": "Frau Zwölfbaum,"})
    claim = {"claimant_name": NAME, "claimant_email": ADDRESS, "license_plate": "K-QZ 77"}
    done(office, "claim.create", claim)
    done(
        office,
        "claim.update",
        {"claim": "#1", "status": "Abgelehnt", "history_note": "Zwölfbaum rief an"},
    )
    witnessed = {"claimant_name": "Bernd Birke", "description": f"Zeugin ist {NAME}, 0221 998877."}
    done(office, "claim.create", witnessed)
    (tmp_path / "Notiz.txt").write_text("Besuch von Zwoelfbaum, Quirina", "utf-8")
    office.documents.add(tmp_path / "Notiz.txt")
    office.proposals.create("invoice.issue", {**firm.DRAFT, "buyer": NAME})
    office.ask(f"Wer ist {NAME}?")
    with ctx.store.write() as db:
        answered = {"digest": "1", "request": "1", "created_at": ctx.now(), "status": 200}
        db.execute(idempotency_keys.insert().values(**answered, answer=json.dumps(WHO).encode()))
        db.execute(passages.update().values(vector=b"vector", embedded=True))


@on_both_databases
def test_after_an_erasure_no_table_and_no_file_has_the_person(office, ctx, known_everywhere):
    had = {"contacts", "mails", "mail_attachments", "documents", "search_passages", "claims"}
    had |= {"claim_changes", "runs", "proposal_revisions", "audit_contents", "mail_outgoing"}
    assert had <= tables_with_traces(ctx)
    office.proposals.reject(office.proposals.create("person.erase", WHO).id, f"Ask {NAME} first")
    card = office.proposals.create("person.erase", {"email": ADDRESS})
    boss = person(ctx, "Boss", office="administer")
    assert had <= tables_with_traces(ctx)

    assert Proposals(boss).approve(card.id, revision=1).status == "done"

    assert tables_with_traces(ctx) == set()
    for file in (path for path in ctx.settings.home.rglob("*") if path.is_file()):
        assert [trace for trace in TRACES if trace in bytes_of(file).lower()] == [], file
    assert office.verify_audit_log().ok
    with ctx.store.read() as db:
        told = {entry.event: entry for entry in audit.history(db, card.subject)}
        assert db.scalars(sa.select(passages.c.text)).all() == ["other@post.example\nUnrelated"]
    assert told["audit.erased"].person == told["person.erased"].person == "Boss"
    assert {"kind": "mail", "id": 1, "fate": "erased"}.items() <= next(
        record for record in told["person.erased"].content["records"] if record["kind"] == "mail"
    ).items()


def bytes_of(file):
    """Through another process: closing a database's file here would drop SQLite's locks on it."""
    return subprocess.run(["cat", file], capture_output=True, check=True).stdout


def test_what_is_left_after_an_erasure_still_works(office, web, known_everywhere):
    done(office, "person.erase", WHO)
    names = {contact.name: contact for contact in office.contacts.list()}
    assert (names["Ulme AG"].contact_person, names["Ulme AG"].city) == ("", "Bonn")
    assert "Zeugin ist […], […]." in web.get("/claims/2").text
    assert office.proposals.list("open") == []
    cards = [f"/proposals/{card.id}" for card in office.proposals.list()]
    pages = ["/?show=decided", "/claims/1", "/contacts/3", "/mail", "/mail/sent", "/audit", "/chat"]
    assert [path for path in cards + pages if web.get(path).status_code != 200] == []
    assert web.post("/audit/export.xlsx").status_code == 200


@on_both_databases
def test_what_the_law_says_to_keep_stays_and_the_card_says_until_when(office, ctx):
    firm.set_up(office)
    done(office, "contact.create", {**WHO, **HOME})
    done(office, "invoice.issue", {**firm.DRAFT, "buyer": NAME})
    done(office, "offer.issue", {**firm.DRAFT, "buyer": NAME})
    receive(office, sender=ADDRESS, text="Ich bestelle.")
    year = ctx.today().year
    planned = fates(office.proposals.create("person.erase", WHO))
    assert {r: (i["reason"], i["until"]) for r, i in planned.items() if i["fate"] == "kept"} == {
        "contact 3": ("unpaid", None),
        "invoice 1": ("invoice", f"{year + 8}-12-31"),
        "offer 1": ("letter", f"{year + 6}-12-31"),
        "mail 1": ("presumed_letter", "2032-12-31"),  # it is dated 2026
    }
    with pytest.raises(BadInput, match="invoice 1 has to stay"):
        office.proposals.create("person.erase", {**WHO, "records_to_release": ["invoice 1"]})
    office.configure("retention", {"financial_firm": True})
    card = done(office, "person.erase", {**WHO, "records_to_release": ["contact 3"]})
    assert fates(card)["invoice 1"]["until"] == f"{year + 10}-12-31"
    by_law = {"invoices", "offers", "documents", "mails", "mail_mentions", "search_sources"}
    left = {table for table in tables_with_traces(ctx) if not table.startswith("search_passages")}
    assert {"invoices", "offers", "mails"} <= left <= by_law

    assert "erasure-lapsed" in [finding.rule for finding in erase_twelve_years_on(ctx).findings]
    assert tables_with_traces(ctx) - {"documents"} == {"invoices"}
    with ctx.store.read() as db:
        files = db.scalars(sa.select(documents.c.id)).all()
        assert set(files) == set(db.scalars(sa.select(invoice_files.c.document_id))) != set()


def test_a_received_invoice_and_its_mail_stay_until_their_period_ends(office, ctx):
    receive(office, sender=ADDRESS, files={"Rechnung.xml": e_invoice(name=NAME)})
    planned = fates(office.proposals.create("person.erase", WHO))
    reasons = [planned[record]["reason"] for record in ("bill 1", "mail 1", "proposal 1")]
    assert reasons == ["invoice", "invoice", "unfinished"]
    office.proposals.approve(1, revision=1)
    erase_twelve_years_on(ctx)
    assert tables_with_traces(ctx) == set()


def test_a_player_is_struck_from_an_exercise(office, ctx):
    with changing_assets(ctx) as listed:
        listed += demo_bank.assets("en")
    play_through(ctx, office.exercises.new(scenario="provider_failure", injects=8, plain=True))
    with ctx.store.read() as db:
        name = db.scalar(sa.select(attendees.c.name))
    traces = [name.lower().encode()]
    assert {"exercise_attendees", "exercise_decisions"} <= tables_with_traces(ctx, traces)
    done(office, "person.erase", {"name": name})
    assert tables_with_traces(ctx, traces) == set()


def test_reports_and_lists_that_name_the_person_go(office, ctx):
    done(office, "claim.create", {"claimant_name": NAME, "status": "Abgelehnt"})
    copies = [Path(file) for file in saved.make(ctx, Query()).files(ctx)]
    saved.make_workbook(ctx, Query())
    done(office, "person.erase", WHO)
    with ctx.store.read() as db:
        assert db.scalars(sa.select(documents.c.name)).all() == []
    assert [copy for copy in copies if copy.exists()] == []


def test_an_open_or_paid_claim_stays(office, ctx):
    done(office, "claim.create", {"claimant_name": NAME})
    done(office, "claim.create", {"claimant_name": NAME})
    done(office, "claim.update", {"claim": "#2", "status": "Freigegeben", "paid": "100"})
    planned = fates(done(office, "person.erase", WHO))
    assert (planned["claim 1"]["reason"], planned["claim 2"]["reason"]) == ("open_claim", "voucher")
    assert [claim.claimant_name for claim in office.claims.list()] == [NAME, NAME]


def test_a_namesake_is_left_alone(office):
    done(office, "contact.create", {**WHO, "kind": "person"})
    done(office, "contact.create", {"name": NAME, "email": "else@post.example", "kind": "person"})
    with pytest.raises(BadInput, match="several addresses"):
        office.proposals.create("person.erase", {"name": NAME})
    with pytest.raises(BadInput, match="would find others"):
        office.proposals.create("person.erase", {"name": "Zwölfbaum"})
    assert "erasure-namesake" in [f.rule for f in done(office, "person.erase", WHO).findings]
    assert [contact.email for contact in office.contacts.list()] == ["", "else@post.example"]


def test_a_record_that_came_after_the_card_is_not_erased_unseen(office):
    card = office.proposals.create("person.erase", WHO)
    receive(office, sender=ADDRESS, text="Noch etwas")
    with pytest.raises(Refused, match="have changed"):
        office.proposals.approve(card.id, revision=1)
    office.proposals.edit(card.id, {"records_to_keep": ["mail 1"]})
    office.proposals.approve(card.id, revision=3)
    assert len(office.mail.list()) == 1


def test_a_former_user_goes_and_what_they_did_stays(office, ctx):
    leaver = person(ctx, NAME, invoicing="approve")
    card = Proposals(leaver).create("contact.create", {"name": "Birke AG"})
    Proposals(leaver).approve(card.id, revision=1)
    ask(leaver, "Something private")
    with pytest.raises(Forbidden):
        Proposals(leaver).create("person.erase", {"name": NAME})
    assert office.proposals.create("person.erase", {"name": NAME}).blocked
    with ctx.store.write() as db:
        db.execute(actors.users.update().filter_by(id=leaver.actor.id).values(disabled=True))
    done(office, "person.erase", {"name": NAME})
    assert tables_with_traces(ctx) == set()
    after = office.proposals.get(card.id)
    assert (after.decided_by, after.payload["name"]) == ("Former user 2", "Birke AG")
    with ctx.store.read() as db:
        assert all(entry.content for entry in audit.history(db, card.subject))
        assert db.scalar(sa.select(runs.runs.c.request)) == "[…]"


def test_a_copy_has_their_records_and_of_others_only_the_passages(cli, known_everywhere, tmp_path):
    assert cli("person", "export", tmp_path / "copy.zip", "--name", NAME).status == 0
    with zipfile.ZipFile(tmp_path / "copy.zip") as archive:
        data, names = archive.read("data.json").decode(), archive.namelist()
    records = {f"{r['kind']} {r['id']}": r for r in json.loads(data)["records"]}
    assert records["contact 3"]["data"][0]["street"] == HOME["street"]
    assert records["claim 1"]["data"][0]["license_plate"] == "K-QZ 77"
    assert records["claim 2"]["passages"] == [f"Zeugin ist {NAME}, 0221 998877."]
    assert "Unrelated" not in data
    assert any(name.endswith("Brief.txt") for name in names)
    shown = cli("person", "show", "--email", ADDRESS, "--json").lines
    assert {f"{item['kind']} {item['id']}" for item in shown} == set(records)


def test_the_page_looks_up_exports_and_proposes(office, web):
    done(office, "contact.create", WHO)
    assert "contact 1" in web.post("/audit/person", data=WHO).text
    assert web.post("/audit/person", data={"name": "Quirina"}).status_code == 422
    copy = web.post("/audit/person/export.zip", data=WHO).content
    assert "data.json" in zipfile.ZipFile(io.BytesIO(copy)).namelist()
    assert "cannot be undone" in web.post("/audit/person/erase", data=WHO).text
    assert office.contacts.list()[0].name == NAME


def test_a_recurring_invoice_keeps_its_customer_only_until_it_has_ended(office, ctx):
    firm.set_up(office)
    done(office, "contact.create", {**WHO, **HOME, "kind": "person"})
    tomorrow = ctx.today() + timedelta(1)
    once = {"buyer": NAME, "first_day": tomorrow, "last_day": tomorrow}
    done(office, "recurring.start", firm.DRAFT | once)

    def fate_of_hers():
        planned = fates(office.proposals.create("person.erase", WHO))
        return planned["contact 3"]["fate"], planned["schedule 1"]["fate"]

    assert fate_of_hers() == ("kept", "kept")
    recurring.propose_due(replace(ctx, now=lambda: ctx.now() + timedelta(1)))
    assert fate_of_hers() == ("erased", "struck")


def test_a_merged_duplicate_is_erased_with_its_contact(office, ctx):
    done(office, "contact.create", {**WHO, "kind": "person"})
    done(office, "contact.create", {"name": "Q. Zwölfbaum", **HOME})
    done(office, "contact.merge", {"keep": 1, "duplicate": 2})
    done(office, "person.erase", WHO)
    assert tables_with_traces(ctx) == set()
