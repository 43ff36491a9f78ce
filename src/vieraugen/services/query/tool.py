"""The chat tool that answers questions about one dataset."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from vieraugen.core.blocks import Paragraph
from vieraugen.core.context import Context
from vieraugen.core.prompts import exchanges, prompts_beside
from vieraugen.core.refine import refine
from vieraugen.core.tools import Outcome, Tool
from vieraugen.core.turn import Turn, readable
from vieraugen.errors import Refused
from vieraugen.models import Prompt
from vieraugen.services.query.dataset import Dataset
from vieraugen.services.query.presenting import present
from vieraugen.services.query.query import Query, run
from vieraugen.services.query.reading import Reading
from vieraugen.services.query.unknown import clarified, meaning_prompt
from vieraugen.store.database import Db
from vieraugen.texts import say


class QueryTool(Tool):
    """Its recorded arguments are the `Query`, which a later tool can take from `turn.earlier`.

    `examples` map requests to their marks, with the keys that `prompts.toml` explains.
    """

    def __init__(
        self,
        name: str,
        agent: str,
        description: str,
        requests: Sequence[str],
        dataset: Callable[[Context, Db], Dataset],
        examples: Mapping[str, Mapping[str, Any]],
        cue: str | None = None,
        general: bool = False,
    ) -> None:
        self.name, self.agent, self.description, self.requests = name, agent, description, requests
        self.dataset, self.cue, self.general, self._examples = dataset, cue, general, examples

    def prompts(self) -> list[Prompt]:
        examples = exchanges(self._examples)
        system = self.system(prompts_beside(__file__)["system"])
        return [Prompt(system, "", examples, max_tokens=120), meaning_prompt()]

    async def use(self, turn: Turn) -> Outcome:
        ctx = turn.ctx

        def read(db: Db) -> tuple[Dataset, Reading]:
            dataset = self.dataset(ctx, db)
            return dataset, Reading(db, dataset, turn.request, ctx.language, ctx.today())

        dataset, reading = await turn.read(read)
        prompt = replace(self.prompts()[0], text=turn.request, schema=reading.schema())
        refined = await refine(
            lambda failed: turn.fill(prompt, failed), reading.check, repairs=1, record=turn.record
        )
        marks: dict[str, Any] = readable(refined.best)
        if marks["show"] == "cannot":
            raise Refused(say("query.cannot", rows=dataset.title))
        query, passed_over = await clarified(turn, dataset, reading.query(marks))
        follows = turn.continues or marks["show"] == "same" or reading.points_back
        if follows and (earlier := self._last_query(turn)):
            query = _narrowed(earlier, query, keep_show=marks["show"] == "same")
        result = await turn.read(lambda db: run(db, dataset, query))
        answer = []
        if not result.matched and reading.asks_whether and (wider := _in_any_state(dataset, query)):
            standing = await turn.read(lambda db: run(db, dataset, wider))
            if standing.matched:
                query, result, answer = wider, standing, [Paragraph(say("query.none_but"))]
        doubts = [Paragraph(finding.text, "warning") for finding in refined.best.errors]
        if passed_over:
            doubts.append(Paragraph(say("query.passed_over", words=passed_over), "quiet"))
        arguments = {"show": query.show, **query.model_dump(mode="json", exclude_defaults=True)}
        return Outcome([*answer, *present(dataset, query, result), *doubts], arguments)

    def _last_query(self, turn: Turn) -> Query | None:
        uses = [use for run_ in turn.history for use in run_.report.tools if use.name == self.name]
        return Query.model_validate(uses[-1].arguments) if uses else None


def _in_any_state(dataset: Dataset, query: Query) -> Query | None:
    """Whoever asks whether a customer has paid wants to see what they have not."""
    states = {field.name for field in dataset.fields if field.choices}
    kept = tuple(each for each in query.filters if each.field not in states)
    named = any(each.test in ("is", "contains") for each in kept)
    return Query(filters=kept) if named and kept != query.filters else None


def _narrowed(earlier: Query, change: Query, keep_show: bool) -> Query:
    """A follow-up replaces what it speaks of, and keeps the rest."""
    replaced = {filter_.field for filter_ in change.filters}
    same_form = keep_show or change.show == earlier.show
    return Query(
        show=earlier.show if keep_show else change.show,
        of=change.of or earlier.of,
        per=change.per or (earlier.per if same_form else None),
        filters=(*(f for f in earlier.filters if f.field not in replaced), *change.filters),
        sort=change.sort or earlier.sort,
        limit=change.limit or (None if change.per or change.show == "count" else earlier.limit),
    )
