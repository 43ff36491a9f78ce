"""The chat tool that answers questions about one dataset."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from vieraugen.core.blocks import Paragraph
from vieraugen.core.context import Context
from vieraugen.core.prompts import exchanges, prompts_beside
from vieraugen.core.runs import ToolUse
from vieraugen.core.tools import Outcome, Tool
from vieraugen.core.turn import Turn, readable
from vieraugen.errors import Refused
from vieraugen.models import Prompt
from vieraugen.services.query import unknown
from vieraugen.services.query.asides import as_a_question
from vieraugen.services.query.dataset import Dataset
from vieraugen.services.query.forms import asks_for_a_form
from vieraugen.services.query.mentions import stems
from vieraugen.services.query.presenting import present
from vieraugen.services.query.query import Filter, Query, containing, has_rows, run
from vieraugen.services.query.reading import Reading
from vieraugen.store.database import Db
from vieraugen.texts import say

Opener = Callable[[Context, Db], Dataset]
Pointer = Callable[[Db, Turn], Filter | None]
_FROM = re.compile(
    r"(?i)\b(?:from|vo[nm]|bei|uns|did|has) (?:de[mr] |die |the )?(?:firma )?([^\W\d]{4,})"
)


class QueryTool(Tool):
    """Its recorded arguments are the `Query`, which a later tool can take from `turn.earlier`.

    `examples` map requests to their marks, with the keys that `prompts.toml` explains. A request
    that has one of the words of a `related` dataset is about that one instead. `spoken_of` selects
    the rows of whomever another tool has dealt with, for a request that only says "they".
    """

    def __init__(
        self,
        name: str,
        agent: str,
        description: str,
        requests: Sequence[str],
        dataset: Opener,
        examples: Mapping[str, Mapping[str, Any]],
        cue: str | None = None,
        general: bool = False,
        related: Sequence[tuple[Sequence[str], Opener]] = (),
        spoken_of: Pointer = lambda db, turn: None,
    ) -> None:
        self._related, self._spoken_of = related, spoken_of
        self.name, self.agent, self.description, self.requests = name, agent, description, requests
        self.dataset, self.cue, self.general, self._examples = dataset, cue, general, examples

    def prompts(self) -> list[Prompt]:
        examples = exchanges(self._examples)
        system = self.system(prompts_beside(__file__)["system"])
        return [Prompt(system, "", examples, max_tokens=120), *unknown.prompts()]

    async def use(self, turn: Turn) -> Outcome:
        ctx, last = turn.ctx, self._last_use(turn)
        about = self._related_one(turn.request)
        if about is None and self._related and (senders := _FROM.findall(turn.request)[:3]):
            about = await turn.read(lambda db: self._from_a_sender(ctx, db, senders))
        if last and about is None and turn.continues:
            about = (last.notes or {}).get("related")
        same_rows = last and (last.notes or {}).get("related") == about
        earlier = Query.model_validate(last.arguments) if last and same_rows else None

        def read(db: Db) -> tuple[Dataset, Reading, Filter | None]:
            dataset = (self.dataset if about is None else self._related[about][1])(ctx, db)
            text = as_a_question(dataset, turn.request)
            whose = self._spoken_of(db, turn) if about is None else None
            return dataset, Reading(db, dataset, text, ctx.language, ctx.today()), whose

        dataset, reading, whose = await turn.read(read)
        schema = reading.schema(follows=bool(earlier and (turn.continues or reading.points_back)))
        prompt = replace(self.prompts()[0], text=reading.text, schema=schema)
        refined = await turn.refined(prompt, reading.check)
        marks: dict[str, Any] = readable(refined.best)
        if marks["show"] == "cannot":
            raise Refused(say("query.cannot", rows=dataset.title))
        query, quotes = reading.query(marks), marks.get("only", ())
        query, passed_over = await unknown.clarified(turn, dataset, query, quotes)
        if whose and not _names_somebody(dataset, query, whose.field):
            query = query.model_copy(update={"filters": (*query.filters, whose)})
        elif earlier and (turn.continues or reading.points_back):
            keep_show = marks["show"] == "same" or not asks_for_a_form(turn.request)
            query = _narrowed(dataset, earlier, query, keep_show)
        result = await turn.read(lambda db: run(db, dataset, query))
        answer = []
        whether = reading.asks_whether or unknown.names_one_row(dataset, query.filters)
        if not result.matched and whether and (wider := _in_any_state(dataset, query)):
            standing = await turn.read(lambda db: run(db, dataset, wider))
            if standing.matched:
                query, result, answer = wider, standing, [Paragraph(say("query.none_but"))]
        doubts = [Paragraph(finding.text, "warning") for finding in refined.best.errors]
        if passed_over:
            doubts.append(Paragraph(say("query.passed_over", words=passed_over), "quiet"))
        arguments = {"show": query.show, **query.model_dump(mode="json", exclude_defaults=True)}
        blocks = [*answer, *present(dataset, query, result), *doubts]
        only = result.links[0] if len(result.links) == 1 else None
        return Outcome(blocks, arguments, notes={"related": about, "link": only})

    def _related_one(self, request: str) -> int | None:
        said = f" {' '.join(stems(request))} "
        named = (
            index
            for index, (words, _) in enumerate(self._related)
            if any(f" {' '.join(stems(word))} " in said for word in words)
        )
        return next(named, None)

    def _from_a_sender(self, ctx: Context, db: Db, senders: Sequence[str]) -> int | None:
        """The related dataset of things received, if only it knows whom they are asked for from."""
        for sender in senders:
            named = containing(sender)
            for index, (_, opener) in enumerate(self._related):
                if (related := opener(ctx, db)).received and has_rows(db, related, named):
                    return None if has_rows(db, self.dataset(ctx, db), named) else index
        return None

    def _last_use(self, turn: Turn) -> ToolUse | None:
        uses = [*(use for run_ in turn.history for use in run_.report.tools), *turn.earlier]
        return next((use for use in reversed(uses) if use.name == self.name), None)


def _in_any_state(dataset: Dataset, query: Query) -> Query | None:
    """Whoever asks whether a customer has paid wants to see what they have not."""
    states = {field.name for field in dataset.fields if field.choices}
    kept = tuple(each for each in query.filters if each.field not in states)
    named = any(each.test in ("is", "contains") for each in kept)
    return Query(filters=kept) if named and kept != query.filters else None


def _names_somebody(dataset: Dataset, query: Query, field: str) -> bool:
    named = any(_subject(dataset, each) == field for each in query.filters)
    return named or query.per == field or unknown.names_one_row(dataset, query.filters)


def _subject(dataset: Dataset, filter_: Filter) -> str:
    """A search for part of a customer's name is about the customer."""
    sought = filter_.values[0].casefold() if filter_.test == "contains" else "\n"
    holders = (f.name for f in dataset.fields if any(sought in v.casefold() for v in f.known))
    return next(holders, filter_.field)


def _narrowed(dataset: Dataset, earlier: Query, change: Query, keep_show: bool) -> Query:
    """A follow-up replaces what it speaks of, and keeps the rest."""
    replaced = {name for f in change.filters for name in (f.field, _subject(dataset, f))}
    kept = (f for f in earlier.filters if not {f.field, _subject(dataset, f)} & replaced)
    same_form = keep_show or change.show == earlier.show
    return Query(
        show=earlier.show if keep_show else change.show,
        of=change.of or earlier.of,
        per=change.per or (earlier.per if same_form else None),
        filters=(*kept, *change.filters),
        sort=change.sort or earlier.sort,
        limit=change.limit or (None if change.per or change.show == "count" else earlier.limit),
    )
