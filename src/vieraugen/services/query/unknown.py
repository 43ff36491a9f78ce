"""Search words that no row has. "No matches" would be wrong if they only describe the question."""

from dataclasses import replace
from functools import partial
from itertools import filterfalse

from vieraugen.core.prompts import exchanges, prompts_beside
from vieraugen.core.turn import Turn
from vieraugen.models import Prompt
from vieraugen.models.schemas import one_of, record, words
from vieraugen.services.query.dataset import Dataset
from vieraugen.services.query.mentions import stem
from vieraugen.services.query.query import ANY_TEXT, Filter, Query, containing, has_rows
from vieraugen.services.query.search_words import is_idle
from vieraugen.store.database import Db

_SOUGHT, _FILLER, _STATE = "a name or topic", "filler", "a status"
_SHORTEST_STEM = 4


def prompts() -> list[Prompt]:
    sections = (prompts_beside(__file__)[name] for name in ("meaning", "translation"))
    return [
        Prompt(section["system"].strip(), "", exchanges(section["examples"]), max_tokens=40)
        for section in sections
    ]


async def clarified(turn: Turn, dataset: Dataset, query: Query) -> tuple[Query, str]:
    """The query with such words read as a status, translated or left out; and those left out."""
    found, unknown = await turn.read(lambda db: _sorted_out(db, dataset, query))
    if not unknown:
        return query.model_copy(update={"filters": tuple(found)}), ""
    sought = " ".join(value for each in unknown for value in each.values)
    states = {
        choice.words[0]: Filter(field=field.name, test="is", values=choice.values)
        for field in dataset.fields
        if all(each.field != field.name for each in found)
        for choice in field.choices
        if choice.values
    }
    meaning, translation = prompts()
    text = f"Request: {turn.request}\nWords: {sought}"
    kinds = one_of([_SOUGHT, _FILLER, *([_STATE] if states else [])])
    schema = record({"is": kinds}, {"which": one_of(states)})
    meant = await turn.fill(replace(meaning, text=text, schema=schema))
    if meant["is"] == _FILLER:
        return query.model_copy(update={"filters": tuple(found)}), sought
    if meant["is"] == _STATE and "which" in meant:
        found.append(states[meant["which"]])
    else:
        # A firm keeps its records in one language, and is asked in both.
        asked = replace(translation, text=sought, schema=record({"word": words(40)}))
        word = (await turn.fill(asked))["word"]
        other = await turn.read(lambda db: _spelling_with_rows(db, dataset, word))
        found += [other] if other else unknown
    return query.model_copy(update={"filters": tuple(found)}), ""


def _sorted_out(db: Db, dataset: Dataset, query: Query) -> tuple[list[Filter], list[Filter]]:
    """Filters that stand, and those for words that no row has: in any order or with any ending."""
    found, unknown = list[Filter](), list[Filter]()
    spelling = partial(_spelling_with_rows, db, dataset)
    for each in query.filters:
        if (each.field, each.test) != (ANY_TEXT, "contains") or has_rows(db, dataset, each):
            found.append(each)
        elif len(each.values) > 1:
            unknown.append(each)
        else:
            for word in filterfalse(is_idle, each.values[0].split()):
                known = spelling(word)
                (found if known else unknown).append(known or containing(word))
    return found, unknown


def _spelling_with_rows(db: Db, dataset: Dataset, word: str) -> Filter | None:
    spellings = [word, *([stem(word)] if len(stem(word)) >= _SHORTEST_STEM else [])]
    filters = map(containing, dict.fromkeys(spellings))
    return next((each for each in filters if has_rows(db, dataset, each)), None)
