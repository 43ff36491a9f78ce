"""The shipped cases. A failure names only a case's id, which gives no held-out request away."""

import re
from pathlib import Path

import pytest
import sqlalchemy as sa
from rapidfuzz import fuzz, process

import vieraugen
from vieraugen.errors import BadInput
from vieraugen.evaluation import cases
from vieraugen.texts import catalog

CASES = [*cases.shipped("tuning"), *cases.shipped("held-out")]
RECORDS = {
    "contacts": ("name", "email"),
    "invoices": ("number",),
    "claims": ("claim_number", "status", "assignee"),
    "mails": ("subject", "sender"),
}


def words(text):
    return f" {' '.join(re.findall(r'[^ ,.:;!?]+', text.casefold()))} ".replace('"', " ")


def test_there_are_two_even_halves_with_every_desk_in_both_languages():
    halves = cases.shipped("tuning"), cases.shipped("held-out")
    assert min(map(len, halves)) >= 100
    assert [len({(case.desk, case.language) for case in half}) for half in halves] == [10, 10]
    assert len({case.id for case in CASES}) == len({c.messages for c in CASES}) == len(CASES)


def test_no_case_stands_in_a_prompt():
    package = Path(vieraugen.__file__).parent
    files = [f for name in ("prompts.toml", "phrasings.toml", "*.py") for f in package.rglob(name)]
    source = words(" ".join(f.read_text("utf-8").replace('"', " ") for f in files))
    quoted = [
        case.id
        for case in CASES
        if any(len(m.split()) > 2 and words(m) in source for m in case.messages)
    ]
    assert not quoted


def test_no_case_is_much_like_one_of_the_phrasings():
    files = Path(vieraugen.__file__).parent.rglob("phrasings.toml")
    lines = [words(line) for file in files for line in file.read_text("utf-8").splitlines()]
    alike = [
        case.id
        for case in CASES
        for message in case.messages
        if process.extractOne(words(message), lines, scorer=fuzz.ratio, score_cutoff=85)
    ]
    assert not alike


def test_every_record_that_a_case_expects_is_in_the_demo(sandbox):
    with sandbox.fresh() as ctx, ctx.store.read() as db:
        known = {
            value
            for table, columns in RECORDS.items()
            for row in db.execute(sa.text(f"select {', '.join(columns)} from {table}"))
            for value in row
        }

    def named(expected):
        yield from (row[0] for row in expected.rows)
        for payload in (card.payload for card in expected.proposals):
            yield from payload.get("to", ())
            yield from (payload[key] for key in ("invoice", "claim_number") if key in payload)
            yield from (payload[key]["name"] for key in ("buyer", "after") if key in payload)
            yield from payload.get("refers_to", {}).values()

    unknown = [c.id for c in CASES if any(set(named(e)) - known for e in c.right)]
    assert not unknown


def test_every_action_field_rule_and_tool_that_a_case_expects_exists(ctx):
    def exists(expected):
        for card in expected.proposals:
            yield set(card.payload) <= set(ctx.registry.action(card.action).payload.model_fields)
            yield from (f"finding.{rule}" in catalog() for rule in (*card.warns, *card.may_warn))
        yield not expected.starts or expected.starts.tool in ctx.registry.tools

    unknown = [case.id for case in CASES if not all(all(exists(e)) for e in case.right)]
    assert not unknown


def test_a_limit_keeps_every_desk():
    chosen = cases.choose(cases.shipped("tuning"), (), (), 25)
    assert (len(chosen), len({case.desk for case in chosen})) == (25, 5)


@pytest.mark.parametrize(
    "content",
    [b"", b"[[case]", b"\xff\xfe", b'[[case]]\nid="a"\nlanguage="en"\nmessages=["x"]\nright=[{}]'],
)
def test_a_faulty_file_is_refused_by_its_name(tmp_path, content):
    (tmp_path / "own.toml").write_bytes(content)
    with pytest.raises(BadInput, match=r"own\.toml"):
        cases.read(tmp_path / "own.toml")
