from datetime import timedelta
from decimal import Decimal

import pytest

from tests.support.people import client, person
from tests.support.postgres import on_both_databases
from vieraugen.core import usage
from vieraugen.core.usage import Metered, Spent
from vieraugen.models import Prompt
from vieraugen.models.loop import block_on
from vieraugen.surfaces.operations.prices import dollars


@on_both_databases
def test_calls_in_runs_and_in_the_background_are_each_counted_once(office, ctx, model, web):
    assert "No model was called" in web.get("/operations/usage").text
    model.will_say({"tools": ["chat"]}, "Hello.", "Sorted.")
    answer = office.ask("Hello")
    block_on(Metered(ctx, "triage_agent").complete(Prompt("Sort.", "A mail")))

    with ctx.store.read() as db:
        spent = usage.since(db, ctx.now() - timedelta(days=1))
        assert usage.since(db, ctx.now() + timedelta(days=1)) == []
    calls = {line.agent: line.calls for line in spent}
    assert calls.pop("triage_agent") == 1
    assert sum(calls.values()) == answer.model_calls == 2
    assert "Mail triage" in web.get("/operations/usage").text


@pytest.mark.parametrize(
    ("name", "cost"),
    [
        # $2.50 for a million tokens read, half that from the cache, and $10 for those written.
        ("openai:gpt-4o", Decimal("3.00")),
        ("local:HuggingFaceTB/SmolLM3-3B", 0),
        ("ollama:qwen3", 0),
        ("openai:a-model-of-our-own", None),
        ("scripted", None),
    ],
)
def test_cost_is_the_list_price_and_unknown_stays_unknown(name, cost):
    assert dollars(Spent("crm_agent", name, 1000, 0, 1_000_000, 400_000, 100_000)) == cost


@pytest.mark.parametrize("name", ["anthropic:claude-sonnet-4-5", "google:gemini-2.5-pro"])
def test_many_short_calls_are_not_priced_as_one_long_prompt(name):
    one, many = (Spent("crm_agent", name, n, 0, 1000 * n, 0, 100 * n) for n in (1, 1000))
    assert dollars(many) == 1000 * dollars(one) > 0


@pytest.mark.parametrize("path", ["/operations", "/operations/usage", "/start"])
def test_the_pages_are_the_offices(ctx, path):
    with client(person(ctx, "Clerk", invoicing="administer")) as clerk:
        assert clerk.get(path).status_code == 403
    with client(person(ctx, "Auditor", office="view")) as auditor:
        assert auditor.get(path).status_code == 200
