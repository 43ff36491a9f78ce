"""Against a local stand-in that answers in the shape of Brave's web search API."""

import pytest
from fastapi import FastAPI, Header, Response

from tests.support.browser import serving

PLAN = {"tools": ["web_search"]}


@pytest.fixture
def searches(office):
    app, asked = FastAPI(), []

    @app.get("/res/v1/web/search")
    def search(q: str, x_subscription_token: str = Header()):
        if x_subscription_token != "key":
            return Response(status_code=422)
        asked.append(q)
        hit = {"title": "Hagel", "url": "https://example.org/h", "description": "Bonn &amp; Köln"}
        return {"type": "search", "web": {"type": "search", "results": [hit]}}

    with serving(app) as address:
        settings = {"brave_key": "key", "brave_url": f"{address}/res/v1/web/search"}
        office.configure("web_search", settings)
        yield asked


def test_a_query_leaves_the_house_only_when_approved(office, model, searches):
    model.will_say(PLAN, {"search_query": "Hagel Bonn"})
    [card] = office.ask("Such im Netz nach Hagel in Bonn").proposals
    assert searches == []
    done = office.proposals.approve(card.id, revision=1)
    assert searches == ["Hagel Bonn"]
    assert done.result.text.en == "Hagel\nhttps://example.org/h\nBonn & Köln"


def test_claim_data_in_a_query_is_flagged(office, bring, searches):
    bring("claim_number,claimant_name\nA-1,Anna Horn\n")
    card = office.proposals.create("web.search", {"search_query": "wer ist anna horn?"})
    assert ["Anna Horn" in finding.message for finding in card.findings] == [True]


def test_a_refused_key_fails_the_proposal_with_the_cause(office, searches):
    office.configure("web_search", {"brave_key": "old"})
    card = office.proposals.create("web.search", {"search_query": "Hagel"})
    failed = office.proposals.approve(card.id, revision=1)
    assert failed.status == "failed" and "HTTP 422" in failed.result.text.en


def test_without_a_key_there_is_no_search(office, model):
    model.will_say(PLAN)
    answer = office.ask("Search the web for hail in Bonn")
    assert answer.proposals == [] and "not set up" in answer.answer
