import pytest

from tests.support.postgres import on_both_databases
from vieraugen.core import audit

pytestmark = on_both_databases


@pytest.fixture
def five_entries(ctx):
    with ctx.store.write() as db:
        for number in range(1, 6):
            audit.record(ctx, db, "contact.noted", f"contact {number % 2}", name=f"Person {number}")


@pytest.mark.parametrize(
    ("tampering", "entry"),
    [
        ("UPDATE audit_contents SET content = '{}' WHERE seq = 2", 2),
        ("UPDATE audit_entries SET actor_id = 9 WHERE seq = 3", 3),
        ("UPDATE audit_entries SET at = '2020-01-01T00:00:00+00:00' WHERE seq = 5", 5),
        ("UPDATE audit_entries SET seq = 9 WHERE seq = 2", 2),
        (
            "UPDATE audit_contents SET salt = salt || substr(content, 1, 5), "
            "content = substr(content, 6) WHERE seq = 2",
            2,
        ),
        ("DELETE FROM audit_entries WHERE seq = 4", 4),
        ("DELETE FROM audit_entries WHERE seq = 5", 5),
        ("DELETE FROM audit_contents WHERE seq = 1", 1),
    ],
)
def test_tampering_is_shown_with_its_place(ctx, cli, five_entries, tampering, entry):
    assert cli("audit", "verify", "--json").lines[0]["entries"] == 5
    with ctx.store.write() as db:
        db.exec_driver_sql(tampering)
    verdict = cli("audit", "verify", "--json")
    assert (verdict.status, verdict.lines[0]["ok"]) == (1, False)
    assert f"Entry {entry} " in verdict.lines[0]["problem"]


def test_the_log_still_verifies_after_an_erasure(office, ctx, five_entries):
    with ctx.store.write() as db:
        audit.erase(ctx, db, "proposal 1", [1, 3])
        kept = str(db.execute(audit.contents.select()).all())
    assert "Person 3" not in kept
    assert "Person 2" in kept
    assert office.verify_audit_log() == audit.Verdict(ok=True, entries=6, erased=2)
    with ctx.store.write() as db:
        db.exec_driver_sql("DELETE FROM audit_contents WHERE seq = 5")
    assert "Entry 5 " in office.verify_audit_log().problem.en


@pytest.mark.parametrize(("written_anew", "fault"), [(0, "Entry 4 and all after"), (3, "anew")])
def test_a_checkpoint_shows_what_the_chain_alone_cannot(
    ctx, cli, five_entries, tmp_path, written_anew, fault
):
    checkpoint = tmp_path / "checkpoint.json"
    checkpoint.write_text(cli("audit", "checkpoint").out)
    with ctx.store.write() as db:
        audit.record(ctx, db, "contact.noted", "contact 9")
    assert cli("audit", "verify", "--checkpoint", checkpoint).status == 0
    with ctx.store.write() as db:
        for table in (audit.entries, audit.contents):
            db.execute(table.delete().where(table.c.seq > 3))
        for _ in range(written_anew):
            audit.record(ctx, db, "contact.noted", "contact 1", name="Somebody else")
    assert cli("audit", "verify").status == 0
    ran = cli("audit", "verify", "--checkpoint", checkpoint)
    assert (ran.status, fault in ran.out) == (1, True)


def test_entries_are_filtered(ctx, cli, five_entries):
    def seqs(*options):
        return [line["seq"] for line in cli("audit", "list", "--json", *options).lines]

    assert seqs("--subject", "contact 0") == [4, 2]
    assert seqs("--event", "contact", "--limit", 2, "--user", ctx.actor.id) == [5, 4]
    assert seqs("--text", "person 3", "--since", ctx.today(), "--until", ctx.today()) == [3]
    assert seqs("--until", "2020-01-01") == seqs("--event", "cont") == []


def test_a_proposal_is_on_record_from_draft_to_effect(office, ctx, draft):
    office.proposals.edit(draft.id, {"due_in_days": 7})
    office.proposals.approve(draft.id, revision=2)
    with ctx.store.read() as db:
        entries = audit.history(db, draft.subject)
    assert [e.event.partition(".")[2] for e in entries] == ["made", "revised", "approved", "done"]
    assert entries[2].content["revision"] == 2
    assert entries[2].content["checks"]
