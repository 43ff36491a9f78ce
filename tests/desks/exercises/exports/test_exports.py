import io
import json

import pytest
from jsonschema import Draft202012Validator
from python_calamine import CalamineWorkbook
from referencing import Registry
from referencing.jsonschema import DRAFT202012

from tests.desks.exercises.stories import inject, ransomware, stored, text_of
from vieraugen.desks.exercises.exports.files import export
from vieraugen.errors import Refused


def exported(ctx, format, injects=None):
    return export(ctx, stored(ctx, injects).id, format).content


def test_the_msel_has_a_row_for_each_inject_and_text_stays_text(ctx):
    content = exported(ctx, "msel", [*ransomware(), inject(5, 400, title="=1+1")])
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    head, *rows = book.get_sheet_by_name("MSEL (EXERCISE)", load_merged_cells=False).to_python()
    last = dict(zip(head, rows[-1], strict=True))
    assert (len(rows), last["Title"], last["Marking"]) == (5, "=1+1", "EXERCISE")
    assert (last["Time"], last["Clock time"]) == ("T+06:40", "2026-03-02 15:40")


def test_the_guide_tells_the_story_and_the_players_handbook_does_not(ctx):
    guide, handbook = (text_of(exported(ctx, format)) for format in ("guide", "handbook"))
    for secret in ("Spring exercise", "Ransomware", "Body of message 2", "major from T+01:00"):
        assert (secret in guide, secret in handbook) == (True, False), secret
    assert "EXERCISE – not a real incident" in handbook


def test_the_layer_scores_each_technique_and_unfolds_sub_techniques(ctx):
    layer = json.loads(exported(ctx, "navigator"))
    assert layer["name"] == "EXERCISE: Spring exercise"
    shown = {
        t["techniqueID"]: (t.get("score"), t["showSubtechniques"]) for t in layer["techniques"]
    }
    assert shown == {"T1486": (1, False), "T1566": (None, True), "T1566.001": (1, False)}


def test_the_attack_flow_is_valid_and_follows_the_story(ctx, shared_data):
    folder = shared_data / "exercises" / "attack-flow"

    def common(uri):
        path = folder / "stix-common" / uri.rpartition("/")[2]
        return DRAFT202012.create_resource(json.loads(path.read_text("utf-8")))

    schema = json.loads((folder / "attack-flow-schema-2.0.0.json").read_text("utf-8"))
    validator = Draft202012Validator(schema, registry=Registry(retrieve=common))
    injects = [*ransomware(), inject(5, 400, mitre_id="T1657", title="")]
    objects = {o["id"]: o for o in json.loads(exported(ctx, "attack-flow", injects))["objects"]}
    # The schema is for Attack Flow's own objects; the extension's definition is plain STIX.
    plain = validator.evolve(schema=common("core.json").contents)
    for item in objects.values():
        (validator if item["type"].startswith("attack-") else plain).validate(item)
    flow = next(item for item in objects.values() if item["type"] == "attack-flow")
    assert not validator.is_valid({**flow, "scope": "drill"})

    steps, following = [], flow["start_refs"]
    while following:
        action = objects[following[0]]
        assets = [objects[ref]["name"].split()[0] for ref in action.get("asset_refs", [])]
        steps.append((action["technique_id"], assets))
        following = action.get("effect_refs")
    assert steps == [("T1566.001", ["WS-FIN-07"]), ("T1486", ["DB-CORE-01"]), ("T1657", [])]


def test_a_story_without_an_attacker_has_no_attack_flow(ctx):
    with pytest.raises(Refused, match="needs at least one"):
        exported(ctx, "attack-flow", [inject(1, 0)])


def test_the_command_writes_json_with_the_deadlines(ctx, cli, tmp_path):
    ran = cli("exercise", "export", stored(ctx).id, "--format", "json", "-o", tmp_path, "--json")
    assert ran.lines == [{"file": str(tmp_path / "exercise-1.json")}]
    whole = json.loads((tmp_path / "exercise-1.json").read_text("utf-8"))
    assert (len(whole["injects"]), whole["dora"]["major_minute"]) == (4, 60)
    assert whole["dora"]["deadlines"][0]["article"] == "2025/301 Art. 5(1)(a)"
