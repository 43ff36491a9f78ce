import csv
from dataclasses import replace
from decimal import Decimal

import pytest

from tests.support.postgres import on_both_databases
from vieraugen.desks.claims import history, records
from vieraugen.desks.claims.imports import importing
from vieraugen.desks.claims.imports.files import open_table
from vieraugen.errors import BadInput, Refused
from vieraugen.services.tables import Upload

HEAD = "Schadennummer;Status;Eingang;Schadenhöhe;Region\n"
MONDAY = HEAD + "A-1;eingegangen;01.03.2026;1.200,50;Nord\nA-2;Ruhend;02.03.2026;80;West\n"


def numbers(office):
    return [claim.claim_number for claim in office.claims.list()]


def conflicts(ctx):
    with ctx.store.read() as db:
        return [(c.claim_number, c.field, c.ours, c.theirs) for c in history.open_conflicts(db)]


@on_both_databases
def test_a_german_export_needs_no_mapping_and_keeps_its_own_statuses(office, bring):
    bring(MONDAY)
    second, first = office.claims.list()
    assert (first.status, first.estimated_cost) == ("Eingegangen", Decimal("1200.50"))
    assert (second.status, second.extra) == ("Ruhend", {"region": "West"})
    assert office.verify_audit_log().entries == 1


@on_both_databases
def test_the_newest_comes_first_and_a_later_row_wins_a_tie(office, bring):
    days = ["2026-03-01 15:00", "2026-03-01 09:00", "", "2026-03-02", "2026-03-02"]
    bring("claim_number,received_at\n" + "".join(f"N{n},{day}\n" for n, day in enumerate(days)))
    assert numbers(office) == ["N4", "N3", "N0", "N1", "N2"]


def test_the_public_auto_claims_give_the_right_rows_and_sum(cli, shared_data):
    path = shared_data / "claims" / "insurance_claims.csv"
    assert "Try: --map estimated_cost=total_claim_amount" in cli("claims", "import", path).err
    maps = ["--map", "estimated_cost=total_claim_amount", "--map", "received_at=incident_date"]
    assert cli("claims", "import", path, *maps).status == 0
    rows = sorted(csv.DictReader(path.read_text().splitlines()), key=lambda r: r["incident_date"])
    listed = cli("claims", "list", "--json").lines
    assert [c["policy_number"] for c in listed] == [r["policy_number"] for r in reversed(rows)]
    assert [c["estimated_cost"] for c in listed] == [
        f"{r['total_claim_amount']}.00" for r in rows[::-1]
    ]
    assert len({c["claim_number"] for c in listed}) == 1000
    assert {c["status"] for c in listed} == {None}


def test_repeated_numbers_and_rows_are_all_kept_reported_and_not_doubled(office, shared_data):
    path, mapping = shared_data / "claims" / "wisconsin_claims.csv", {"estimated_cost": "Claim"}
    summary = office.claims.import_file(path, mapping)
    assert any("repeat an earlier one exactly: 834" in note.en for note in summary.notes)
    assert office.claims.import_file(path, mapping).unchanged == 6258
    assert sum(claim.estimated_cost for claim in office.claims.list()) == Decimal("97536585.35")


def test_a_changed_row_with_a_repeated_number_overwrites_nothing(office, bring):
    bring("claim_number,estimated_cost\nA,1\nA,2\n")
    summary = bring("claim_number,estimated_cost\nA,3\nA,1\nA,2\n")
    assert (summary.added, summary.updated, summary.unchanged) == (1, 0, 2)
    assert any("count as new" in note.en for note in summary.notes)
    with pytest.raises(BadInput, match="#1, #2, #3"):
        office.claims.get("A")


def test_a_bad_row_far_down_imports_nothing(office, bring):
    good = "".join(f"A-{n};;;5;\n" for n in range(6000))
    with pytest.raises(BadInput, match='row 6002, column "Schadenhöhe"'):
        bring(HEAD + good + "B;;;viel;\n")
    assert numbers(office) == []


def test_an_import_that_is_interrupted_while_writing_leaves_nothing(office, ctx):
    def interrupt(share):
        if share > 0.5:
            assert numbers(office) == []
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        importing.run(ctx, open_table(Upload("a.csv", MONDAY.encode()), {}), interrupt)
    assert numbers(office) == []


def test_a_model_cannot_import(ctx):
    model = ctx.acting(replace(ctx.actor, model="scripted"))
    with pytest.raises(Refused):
        importing.run(model, open_table(Upload("a.csv", MONDAY.encode()), {}))


@on_both_databases
def test_tomorrows_export_updates_but_never_overwrites_a_local_change(office, ctx, bring, change):
    bring(MONDAY)
    change("A-1", estimated_cost="1500", status="In Prüfung")
    tuesday = MONDAY.replace("1.200,50", "1.300,00").replace("Nord", "Ost").replace(";80", ";90")
    summary = bring(tuesday + "A-3;;03.03.2026;5;Nord\n")
    assert (summary.added, summary.updated, summary.conflicts) == (1, 2, 1)
    first = office.claims.get("A-1")
    assert (first.estimated_cost, first.status, first.extra) == (
        1500,
        "In Prüfung",
        {"region": "Ost"},
    )
    assert office.claims.get("A-2").estimated_cost == 90
    assert conflicts(ctx) == [("A-1", "estimated_cost", 1500, 1300)]

    change("A-1", estimated_cost="1500")
    assert bring(tuesday).conflicts == 0
    assert conflicts(ctx) == []


def test_a_field_follows_the_source_again_once_both_agree(office, bring, change):
    bring(MONDAY)
    change("A-2", estimated_cost="90")
    bring(MONDAY.replace(";80", ";90"))
    assert bring(MONDAY.replace(";80", ";95")).conflicts == 0
    assert office.claims.get("A-2").estimated_cost == 95


def test_an_export_with_fewer_columns_leaves_the_other_fields(office, bring):
    bring(MONDAY)
    bring("Schadennummer,Status\nA-1,Abgelehnt\n")
    claim = office.claims.get("A-1")
    assert (claim.status, claim.estimated_cost) == ("Abgelehnt", Decimal("1200.50"))
    assert claim.extra == {"region": "Nord"}


def test_other_columns_are_kept_with_their_kind(office, ctx, bring):
    rows = "".join(f'A{n};01067;1,5;02.03.2026;{n};"a ""b"" %s"\n' for n in range(300))
    bring("claim_number;PLZ;Quote;Termin;Akte;Art\n" + rows + "B;50667;?;;7a;\n")
    with ctx.store.read() as db:
        kinds = {column.name: (column.kind, column.choices) for column in records.extras(db)}
    assert kinds == {
        "plz": ("text", ["01067", "50667"]),
        "quote": ("number", None),
        "termin": ("date", None),
        "akte": ("text", None),
        "art": ("text", ['a "b" %s']),
    }
    assert list(office.claims.get("A1").extra.values()) == [
        "01067",
        1.5,
        "2026-03-02",
        "1",
        'a "b" %s',
    ]


def test_a_dry_run_counts_and_changes_nothing(cli, tmp_path):
    (tmp_path / "a.csv").write_text(MONDAY, "utf-8")
    assert cli("claims", "import", tmp_path / "a.csv", "--dry-run", "--json").lines[0]["added"] == 2
    assert cli("claims", "list", "--json").lines == []


def test_the_age_names_only_imports_that_still_matter(ctx, bring):
    bring(MONDAY)
    importing.run(ctx, open_table(Upload("tuesday.csv", MONDAY.encode()), {}))
    with ctx.store.read() as db:
        age = importing.age(db).en
    assert "tuesday.csv" in age and "export.csv" not in age


def test_our_excel_export_imports_again_unchanged(cli, bring, tmp_path):
    bring(MONDAY.replace("Nord", "=1+1"))
    cli("claims", "export", tmp_path / "out.xlsx")
    [summary] = cli("claims", "import", tmp_path / "out.xlsx", "--json").lines
    assert (summary["unchanged"], summary["kept_columns"]) == (2, ["Region"])
