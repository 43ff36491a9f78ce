from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vieraugen.core.actors import Actor
from vieraugen.desks.exercises.estate import load_assets
from vieraugen.desks.exercises.inventory.changes import import_assets
from vieraugen.desks.exercises.inventory.drawing import draw
from vieraugen.desks.exercises.inventory.reading import read_assets
from vieraugen.errors import BadInput, Refused
from vieraugen.services.tables import Upload
from vieraugen.services.tables.writing import Worksheet, workbook

ROWS = [
    ["Kennung", "Bezeichnung", "Typ", "Kritikalität", "Geschäftsfunktion", "Abhängig von", "PII"],
    ["DB-1", "Kernbank, Bestand", "Datenbankserver", "sehr hoch", "", "", "ja"],
    ["SAN-1", "Speicher", "SAN", "Hoch", "", "-", ""],
    [
        "APP-1",
        "Überweisung",
        "Anwendung",
        "kritisch",
        "Zahlungen, Konten",
        "db-1, Speicher",
        "nein",
    ],
]
GERMAN = Upload("systeme.csv", "\r\n".join(map(";".join, ROWS)).encode("cp1252"))


def csv(*lines):
    return Upload("assets.csv", "\n".join(lines).encode())


def stored(ctx):
    with ctx.store.read() as db:
        return {asset.id: asset for asset in load_assets(db)}


def test_a_german_list_is_read_with_links_by_id_or_name():
    database, storage, application = read_assets(GERMAN).assets
    assert (database.kind, database.criticality) == ("database", "critical")
    assert (database.personal_data, storage.kind, storage.depends_on) == (True, "storage", ())
    assert application.functions == ("Zahlungen", "Konten")
    assert application.depends_on == ("DB-1", "SAN-1")


def test_excel_gives_the_same_as_csv():
    book = Upload("systeme.xlsx", workbook([Worksheet("Liste", ROWS[0], ROWS[1:])], "de"))
    assert read_assets(book).assets == read_assets(GERMAN).assets


def test_both_netbox_exports_go_in_as_they_are(cli, shared_data):
    for name in ("devices", "virtual_machines", "devices"):
        assert cli("assets", "import", shared_data / f"exercises/netbox/{name}.csv").status == 0
    ids = {asset["id"] for asset in cli("assets", "list", "--json").lines}
    assert len(ids) == 72 + 180
    assert {"dmi01-akron-rtr01", "vm1", "Patch Panel-74"} <= ids


def test_what_is_left_out_or_not_understood_is_said():
    reading = read_assets(
        csv("name,status,role,criticality", "a,active,Mainframe,1", "b,decommissioning,Router,low")
    )
    assert [(a.id, a.kind, a.criticality) for a in reading.assets] == [("a", "server", "medium")]
    notes = " ".join(note.en for note in reading.notes)
    assert all(part in notes for part in ("left out (1): b", "Mainframe", "as a number"))


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["name,depends on", "a,", "b,c"], 'row 3.*depends on.*no asset "c"'),
        (["name,owner", "a,x", "A,y"], "row 3.*already in row 2"),
        (["name,criticality", "a,purple"], "row 2.*not a criticality"),
        (["id,name,depends on", "a,x,", "b,x,", "c,y,x"], "row 4.*Several assets"),
        (["name,owner", "a,x", ",y"], "row 3.*neither an id nor a name"),
        (["name,owner", f"{'a' * 200},x"], "row 2"),
        (["colour,size", "red,big"], "No column for name"),
    ],
)
def test_a_bad_list_is_refused_with_its_place_and_changes_nothing(ctx, lines, message):
    import_assets(ctx, GERMAN)
    with pytest.raises(BadInput, match=message):
        import_assets(ctx, csv(*lines), replace=True)
    assert list(stored(ctx)) == ["DB-1", "SAN-1", "APP-1"]


def test_a_second_import_keeps_what_it_has_no_column_for(ctx):
    import_assets(ctx, GERMAN)
    import_assets(ctx, csv("id,site", "DB-1,Cologne"))
    assert (stored(ctx)["DB-1"].location, stored(ctx)["DB-1"].kind) == ("Cologne", "database")


def test_a_model_cannot_import(ctx):
    with pytest.raises(Refused):
        import_assets(ctx.acting(Actor(ctx.actor.id, "x", model="m")), GERMAN)


def test_links_follow_an_asset_that_is_renamed_or_removed(ctx, web):
    web.post("/assets/import", files={"file": (GERMAN.name, GERMAN.content)})
    web.post("/assets/edit?asset=DB-1", data={"id": "<b>DB/2</b>"})
    assert stored(ctx)["APP-1"].depends_on == ("<b>DB/2</b>", "SAN-1")
    assert "<b>" not in web.get("/assets").text
    assert "Business functions lost: Konten, Zahlungen" in web.get("/assets/edit?asset=SAN-1").text
    assert web.post("/assets/edit", data={"id": "X", "depends_on": "nothing"}).status_code == 422
    web.post("/assets/remove?asset=SAN-1")
    assert stored(ctx)["APP-1"].depends_on == ("<b>DB/2</b>",)


NODES = st.sampled_from("abcdefg")


@given(st.dictionaries(NODES, st.lists(NODES, max_size=4)))
def test_any_graph_is_drawn_with_a_place_for_each_asset(needs):
    assert len(set(draw(needs).boxes.values())) == len(needs)


def test_an_asset_stands_left_of_what_it_depends_on():
    boxes = draw({"c": [], "a": ["b", "c"], "b": ["c"]}).boxes
    assert all(boxes[left][0] < boxes[right][0] for left, right in pairwise("abc"))
