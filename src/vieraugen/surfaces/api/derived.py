"""The endpoints that follow from the desks' actions and tools."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from vieraugen.core import proposals
from vieraugen.core.blocks import plain_text
from vieraugen.core.context import Context
from vieraugen.core.desk import Registry
from vieraugen.core.records import Record
from vieraugen.core.tools import FunctionTool, Tool
from vieraugen.services import query
from vieraugen.services.query import Query, QueryTool
from vieraugen.services.query.dataset import Kind
from vieraugen.surfaces.api import asking
from vieraugen.surfaces.api.arguments import Arguments
from vieraugen.surfaces.api.endpoints import Endpoint
from vieraugen.surfaces.api.proposals import line_of
from vieraugen.surfaces.cards import ProposalLine
from vieraugen.texts import label

_PROPOSES = "Makes a proposal, which changes nothing until a person has approved it."
_QUERIES = (
    "Filters, sorts, counts, sums and groups with no model. `{name}_fields` lists the fields. "
    f"At most {query.query.MOST_ROWS} rows come back; totals cover all that match."
)
_READS_TEXT = "The office's own model reads the tool's arguments from `text`."


def from_actions(registry: Registry) -> Iterator[Endpoint]:
    for name, action in registry.actions.items():
        yield Endpoint(
            name=f"propose_{name.replace('.', '_')}",
            method="POST",
            path=f"/actions/{name}",
            description=f"Propose: {label(f'action.{name}', name).en}.\n\n{_PROPOSES}",
            function=partial(_propose, name),
            arguments=action.draft,
            result=ProposalLine,
            area=registry.area_of(name),
            role="propose",
            writes=True,
            for_models=True,
            status=201,
        )


def _propose(action: str, ctx: Context, draft: Record) -> ProposalLine:
    return line_of(ctx, proposals.propose(ctx, action, draft))


def from_tools(registry: Registry) -> Iterator[Endpoint]:
    for name, tool in registry.tools.items():
        area, path = registry.area_of(name), f"/tools/{name}"
        reading = partial(Endpoint, area=area, role="view", for_models=True, writes=False)
        endpoint = partial(reading, name=name, method="POST", path=path)
        if isinstance(tool, FunctionTool):
            yield endpoint(
                description=tool.description,
                function=partial(_call, tool),
                arguments=tool.arguments,
                result=ToolAnswer,
            )
        elif isinstance(tool, QueryTool):
            yield endpoint(
                description=f"{tool.description}\n\n{_QUERIES.format(name=name)}",
                function=partial(_query, tool),
                arguments=Query,
                result=QueryAnswer,
            )
            yield reading(
                name=f"{name}_fields",
                method="GET",
                path=f"{path}/fields",
                description=f"List the fields that `{name}` can filter, sum and group by.",
                function=partial(_fields, tool),
                arguments=Arguments,
                result=QueryFields,
            )
        else:
            yield endpoint(
                description=f"{tool.description}\n\n{_READS_TEXT}",
                function=partial(_use, tool),
                arguments=asking.Asked,
                result=asking.RunLine,
                writes=True,
                needs_model=True,
            )


@dataclass(frozen=True)
class ToolAnswer:
    """What a person would see. Tables are written as in Markdown."""

    answer: str


def _call(tool: FunctionTool, ctx: Context, given: Record) -> ToolAnswer:
    with ctx.store.read() as db:
        outcome = tool.call(ctx, db, dict(given))
    parts = (plain_text(outcome.blocks, ctx.language), outcome.observation)
    return ToolAnswer("\n\n".join(filter(None, parts)))


async def _use(tool: Tool, ctx: Context, given: asking.Asked) -> asking.RunLine:
    return await asking.answered(ctx, given, tool)


@dataclass(frozen=True)
class QueryAnswer:
    """`matched` counts all records that pass the filters, and `left_out` the rows not shown."""

    rows: list[dict[str, Any]]
    matched: int
    left_out: int
    note: str | None


def _query(tool: QueryTool, ctx: Context, given: Query) -> QueryAnswer:
    with ctx.store.read() as db:
        dataset = tool.dataset(ctx, db)
        result = query.run(db, dataset, given)
    names = [column.name for column in result.columns]
    rows = [dict(zip(names, row, strict=True)) for row in result.rows]
    note = dataset.note(ctx.language) if dataset.note else None
    return QueryAnswer(rows, result.matched, result.left_out, note)


@dataclass(frozen=True)
class QueryField:
    """`values` are those that a text field is known to hold."""

    name: str
    label: str
    kind: Kind
    values: list[str]


@dataclass(frozen=True)
class QueryFields:
    """`amount` is summed unless `of` names another field. `month` and `year` group by `date`."""

    fields: list[QueryField]
    amount: str
    date: str


def _fields(tool: QueryTool, ctx: Context, given: Arguments) -> QueryFields:
    with ctx.store.read() as db:
        dataset = tool.dataset(ctx, db)
    fields = []
    for field in dataset.fields:
        values = {value for choice in field.choices for value in choice.values} | {*field.known}
        fields.append(QueryField(field.name, field.label(ctx.language), field.kind, sorted(values)))
    return QueryFields(fields, dataset.amount, dataset.date)
