"""Searching the web with Brave. The query leaves the house, so a person approves it first."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Annotated

from pydantic import Field, SecretStr

from vieraugen.core.actions import Action, Delivery
from vieraugen.core.blocks import Block, Facts
from vieraugen.core.cards import Origin
from vieraugen.core.context import Context
from vieraugen.core.findings import Checked, Finding, ran
from vieraugen.core.preferences import Preferences
from vieraugen.core.prompts import exchanges, prompts_beside
from vieraugen.core.records import Line, Record
from vieraugen.core.tools import Outcome, Tool, announce
from vieraugen.core.turn import Turn
from vieraugen.desks.claims import records
from vieraugen.desks.claims.fields import title
from vieraugen.desks.claims.records import claims
from vieraugen.errors import Refused, VieraugenError
from vieraugen.models import Prompt
from vieraugen.models.schemas import record
from vieraugen.store.database import Db
from vieraugen.texts import Text, join, say

_RESULTS = 5
_PATIENCE_SECONDS = 20
_LONGEST_NAME = 4  # words


class WebSearchSettings(Preferences):
    key = "web_search"
    brave_key: SecretStr = SecretStr("")
    brave_url: Line = "https://api.search.brave.com/res/v1/web/search"

    def destinations(self) -> Mapping[str, set[str]]:
        return {"brave_key": {self.brave_url}}


class Wanted(Record):
    # Brave takes up to 400 characters and 50 words.
    search_query: Annotated[str, Field(min_length=1, max_length=300)]


class Search(Wanted):
    goes_to: str


class SearchWeb(Action[Wanted, Search]):
    name = "web.search"
    draft = Wanted
    payload = Search

    def complete(self, ctx: Context, db: Db, draft: Wanted) -> Search:
        return Search(search_query=draft.search_query, goes_to=WebSearchSettings.load(db).brave_url)

    def check(self, ctx: Context, db: Db, payload: Search) -> Iterable[Checked]:
        has_key = WebSearchSettings.load(db).brave_key.get_secret_value()
        yield ran("search-key", [] if has_key else [Finding.error("search-no-key")])
        yield ran("search-private", _claim_data_in(db, payload.search_query))

    def summary(self, payload: Search) -> Text:
        return say("web.search.summary", query=payload.search_query)

    def preview(self, payload: Search) -> Sequence[Block]:
        return [Facts.of(*((title(name), value) for name, value in payload))]

    def book(self, ctx: Context, db: Db, payload: Search, proposal_id: int) -> int:
        return proposal_id  # the approved proposal is the only record

    def deliver(self, ctx: Context, payload: Search, record_id: int) -> Delivery:
        """The results go to the person, and never to a model."""
        with ctx.store.read() as db:
            settings = WebSearchSettings.load(db)
        if settings.brave_url != payload.goes_to:
            raise Refused("web.search.moved")
        found = _ask_brave(payload, settings.brave_key.get_secret_value())
        return Delivery(join(found, "\n\n") if found else say("web.search.nothing"))


def _ask_brave(search: Search, key: str) -> list[str]:
    import httpx2

    query = {"q": search.search_query, "count": str(_RESULTS), "text_decorations": "false"}
    headers = {"Accept": "application/json", "X-Subscription-Token": key}
    try:
        reply = httpx2.get(search.goes_to, params=query, headers=headers, timeout=_PATIENCE_SECONDS)
        if not reply.is_success:
            raise VieraugenError("web.search.failed", cause=f"HTTP {reply.status_code}")
        return [
            html.unescape(f"{hit['title']}\n{hit['url']}\n{hit.get('description') or ''}").strip()
            for hit in (reply.json().get("web") or {}).get("results", [])[:_RESULTS]
        ]
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, KeyError) as error:
        raise VieraugenError("web.search.failed", cause=error) from None


def _claim_data_in(db: Db, query: str) -> Iterator[Finding]:
    words = re.findall(r"[\w@-]+(?:\.[\w@-]+)*", query)
    phrases = {
        " ".join(words[start : start + length])
        for start in range(len(words))
        for length in range(1, _LONGEST_NAME + 1)
    }
    spellings = {form for p in phrases for form in (p, p.upper(), p.lower(), p.title())}
    for name in records.IDENTIFYING:
        for claim in records.where(db, claims.c[name].in_(spellings), limit=1):
            found = {"what": title(name), "value": getattr(claim, name)}
            yield Finding.warning("search-claim-data", "search_query", **found)


class WebSearchTool(Tool):
    name = "web_search"
    agent = "general_agent"
    description = "Search the internet for public information."
    requests = ("Such im Internet nach Unwettern in Bonn",)

    async def use(self, turn: Turn) -> Outcome:
        if not (await turn.read(WebSearchSettings.load)).brave_key.get_secret_value():
            raise Refused("finding.search-no-key")
        draft = await turn.fill(self._prompt(turn.request))
        return Outcome(announce(await turn.propose(SearchWeb.name, draft, Origin())), draft)

    def _prompt(self, request: str) -> Prompt:
        wording = prompts_beside(__file__)["web_search"]
        examples = exchanges({said: {"search_query": q} for said, q in wording["examples"].items()})
        schema = record({"search_query": {"type": "string", "minLength": 1, "maxLength": 200}})
        return Prompt(self.system(wording["system"]), request, examples, schema=schema)
