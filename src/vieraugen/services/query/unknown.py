"""Search words that no row has. "No matches" would be wrong if they only describe the question."""

from dataclasses import replace

import sqlalchemy as sa

from vieraugen.core.prompts import exchanges, prompts_beside
from vieraugen.core.turn import Turn
from vieraugen.models import Prompt
from vieraugen.models.schemas import one_of, record
from vieraugen.services.query.dataset import Dataset
from vieraugen.services.query.query import ANY_TEXT, Filter, Query, conditions
from vieraugen.store.database import Db

_SOUGHT, _FILLER = "a name or topic", "filler"


def meaning_prompt() -> Prompt:
    wording = prompts_beside(__file__)["meaning"]
    examples = exchanges({text: {"is": meant} for text, meant in wording["examples"].items()})
    return Prompt(wording["system"].strip(), "", examples, max_tokens=30)


async def clarified(turn: Turn, dataset: Dataset, query: Query) -> tuple[Query, str]:
    """The query with such words read as a status; or without them, and then also the words."""
    unknown = await turn.read(lambda db: _without_rows(db, dataset, query))
    if not unknown:
        return query, ""
    words = " ".join(value for each in unknown for value in each.values)
    filtered = {each.field for each in query.filters}
    states = {
        choice.words[0]: Filter(field=field.name, test="is", values=choice.values)
        for field in dataset.fields
        if field.name not in filtered
        for choice in field.choices
        if choice.values
    }
    text = f"Request: {turn.request}\nStates: {', '.join(states) or '-'}\nWords: {words}"
    schema = record({"is": one_of([_SOUGHT, _FILLER, *states])})
    meant = (await turn.fill(replace(meaning_prompt(), text=text, schema=schema)))["is"]
    if meant == _SOUGHT:
        return query, ""
    filters = [each for each in query.filters if each not in unknown]
    if meant in states:
        filters, words = [*filters, states[meant]], ""
    return query.model_copy(update={"filters": tuple(filters)}), words


def _without_rows(db: Db, dataset: Dataset, query: Query) -> list[Filter]:
    any_row = sa.select(sa.literal(1)).select_from(dataset.source).limit(1)
    return [
        each
        for each, condition in zip(query.filters, conditions(dataset, query), strict=True)
        if (each.field, each.test) == (ANY_TEXT, "contains")
        and not db.scalar(any_row.where(condition))
    ]
