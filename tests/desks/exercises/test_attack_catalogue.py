import json

import pytest

from vieraugen.desks.exercises.attack import bundle
from vieraugen.desks.exercises.attack.catalogue import starter
from vieraugen.desks.exercises.story.moves import moves
from vieraugen.services import search


@pytest.fixture(autouse=True)
def by_words_alone(isolated, monkeypatch):
    monkeypatch.setenv("VIERAUGEN_SEARCH_BY_MEANING", "0")


def pattern(key, name, **more):
    return {
        "type": "attack-pattern",
        "id": f"attack-pattern--{key}",
        "name": name,
        "external_references": [{"source_name": "mitre-attack", "external_id": key}],
        "kill_chain_phases": [{"kill_chain_name": "mitre-attack", "phase_name": "impact"}],
        **more,
    }


def found(cli, *arguments):
    return [line["technique_id"] for line in cli("attack", "search", *arguments, "--json").lines]


def test_every_move_uses_a_current_technique():
    used = {move.technique for move in moves().values()} - {None}
    assert len(used) > 25
    assert not any(starter()[technique].retired for technique in used)


def test_search_finds_by_words_by_id_and_by_phase(cli, ctx):
    assert found(cli, "USB-Stick") == ["T1052.001"]
    assert found(cli, "t1562.001") == ["T1685"]
    assert found(cli, "USB-Stick", "--phase", "NORMAL_OPERATION") == []
    assert found(cli, "--phase", "RECOVERY") == []
    assert search.find(ctx, "USB-Stick").hits == ()


def test_a_newer_bundle_replaces_a_technique_in_search_and_in_stories(cli, tmp_path):
    replaced = {"type": "relationship", "id": "relationship--1", "relationship_type": "revoked-by"}
    objects = [
        pattern("T1486", "Old", revoked=True),
        pattern("T1999", "New", description="Scrambles ledgers.(Citation: x)"),
        replaced | {"source_ref": "attack-pattern--T1486", "target_ref": "attack-pattern--T1999"},
    ]
    (tmp_path / "new.json").write_text(json.dumps({"objects": objects}), "utf-8-sig")
    assert cli("attack", "import", tmp_path / "new.json", "--json").lines == [
        {"current": 1, "retired": 1}
    ]
    assert found(cli, "ledgers") == ["T1999"]
    (made,) = cli("exercise", "new", "--plain", "--injects", 3, "--json").lines
    assert made["injects"][-1]["mitre_id"] == "T1999"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not JSON from line 1"),
        (b'{"objects": [\n{"type": "att', "not JSON from line 2"),
        (b"<!DOCTYPE html>", "saved web page"),
        (b"\x1f\x8bbroken", "truncated or damaged"),
        (b"[]", "no STIX bundle"),
        (b'{"objects": []}', "no STIX bundle"),
        (b"\xff", "no STIX bundle"),
    ],
)
def test_what_is_no_bundle_is_refused(cli, tmp_path, content, cause):
    (tmp_path / "x.json").write_bytes(content)
    ran = cli("attack", "import", tmp_path / "x.json")
    assert (ran.status, cause in ran.err) == (1, True)


def test_mitres_bundle_reads_as_the_shipped_list(shared_data):
    content = (shared_data / "exercises/enterprise-attack-19.1.json.gz").read_bytes()
    assert set(bundle.read(content, "bundle")) == set(starter().values())
