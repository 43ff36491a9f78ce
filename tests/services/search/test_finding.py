from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.postgres import on_both_databases
from vieraugen import Office
from vieraugen.services import search
from vieraugen.services.children.child import Child
from vieraugen.services.embedding import process, vectors
from vieraugen.services.extract import Page
from vieraugen.services.search.text import PASSAGE_CHARACTERS, passages_of

LEASE = [
    Page("Die Miete beträgt 900 Euro im Monat. Aktenzeichen AZ-4711.", 1),
    Page("Die Kündigungsfrist für Verträge ist drei Monate. Gezeichnet Müller, Hauptstraße.", 2),
]


def fill(ctx):
    with ctx.store.write() as db:
        search.put(ctx, db, search.Source("documents", "1", "Büro.pdf", "/files/1"), LEASE)
        hotel = [Page("Ein Hotelzimmer darf 130 Euro je Nacht kosten.")]
        search.put(ctx, db, search.Source("mail", "1", "Reisen", "/mail/1"), hotel)


def places(ctx, query, *collections):
    return [hit.citation.en for hit in search.find(ctx, query, collections).hits]


@on_both_databases
def test_words_are_found_however_they_are_spelt_or_bent(ctx):
    fill(ctx)
    for query in ("Kündigung", "KUENDIGUNGSFRISTEN", "vertrag", "Mueller", "hauptstrasse"):
        assert places(ctx, query) == ["Büro.pdf, page 2"], query
    assert places(ctx, "az-4711") == ["Büro.pdf, page 1"]
    assert places(ctx, "Was ist die Miete in Euro?") == ["Büro.pdf, page 1", "Reisen"]
    assert places(ctx, "Euro", "mail") == ["Reisen"]
    assert search.find(ctx, "Müller").hits[0].link == "/files/1#page=2"


@on_both_databases
def test_what_a_user_types_is_never_query_syntax(ctx):
    fill(ctx)
    for query in ('"', "NEAR(x y)", "x:* & !y", "'); --", "%", "\0", "", "½ ™ 字"):
        assert places(ctx, query) == []


@on_both_databases
def test_what_is_replaced_or_removed_is_no_longer_found(ctx):
    fill(ctx)
    fill(ctx)
    with ctx.store.write() as db:
        search.remove(db, "mail", "1")
    assert places(ctx, "Euro") == ["Büro.pdf, page 1"]


@given(st.lists(st.sampled_from(["Wort", "Satz. Neu", " ", "\n", "\n\n", "x" * 300]), max_size=60))
def test_passages_lose_nothing_and_stay_short(pieces):
    text = "".join(pieces)
    passages = list(passages_of(text))
    assert "".join("".join(passages).split()) == "".join(text.split())
    assert all(0 < len(passage) <= PASSAGE_CHARACTERS + 100 for passage in passages)


def test_without_the_model_words_still_work_and_the_result_says_so(home, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    # A process of its own, since one keeps the environment that it was started in.
    monkeypatch.setattr(vectors, "_child", offline := Child(process.__name__, idle_seconds=60))
    with closing(offline), Office.open(search_by_meaning=True) as office:
        fill(office.ctx)
        found = office.documents.search("Hotelzimmer")
    assert len(found.hits) == 1
    assert "words" in found.note.en


@pytest.mark.soak
@on_both_databases
def test_meaning_is_found_across_words_and_languages(database):
    if not vectors.is_installed():
        pytest.skip("embed-anything has no wheel for this platform")
    with Office.open(search_by_meaning=True) as office:
        fill(office.ctx)
        assert places(office.ctx, "notice period for ending the contract")[0] == "Büro.pdf, page 2"
        assert places(office.ctx, "Preis einer Übernachtung")[0] == "Reisen"
        assert places(office.ctx, "Rezept für Apfelkuchen") == []
