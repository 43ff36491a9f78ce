"""Search words that no row has. "No matches" would be wrong if they only describe the question."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import filterfalse

from vieraugen.core.prompts import exchanges, prompts_beside
from vieraugen.core.turn import Turn
from vieraugen.models import Prompt
from vieraugen.models.schemas import one_of, record, words
from vieraugen.services.query.dataset import Dataset
from vieraugen.services.query.mentions import stem, stems
from vieraugen.services.query.query import ANY_TEXT, Filter, Query, containing, has_rows
from vieraugen.services.query.search_words import is_idle
from vieraugen.store.database import Db

_SOUGHT, _FILLER, _STATE = "a name or topic", "filler", "a status"
_SHORTEST_STEM = 4
_BEFORE_A_NAME = re.compile(
    r"(?i)\b(?:in|aus|vo[nm]|bei|für|an|mit|wegen|durch|hat|ist|schuldet|frau|herrn?|from|for|of|to|"
    r"with|at|by|about|involving|has|did|does|is|mrs?|ms) (?:de[mnr] |die |the |an? )?$"
)
_AFTER_A_NAME = re.compile(r"['’]s\b| (?:hat|has|owes|schuldet|gmbh|ag|kg|ltd)\b|[-:]")


def prompts() -> list[Prompt]:
    sections = (prompts_beside(__file__)[name] for name in ("meaning", "translation"))
    return [
        Prompt(section["system"].strip(), "", exchanges(section["examples"]), max_tokens=40)
        for section in sections
    ]


async def clarified(
    turn: Turn, dataset: Dataset, query: Query, quotes: Iterable[str]
) -> tuple[Query, str]:
    """The query with such words read as a status, translated or left out; and those left out.

    A word is a status only if the model has singled it out in one of its `quotes`.
    """
    found, unknown = await turn.read(lambda db: _sorted_out(db, dataset, query))
    sought = " ".join(value for each in unknown for value in each.values)
    if not unknown or names_one_row(dataset, found):
        return query.model_copy(update={"filters": tuple(found)}), sought
    alone = sought in (" ".join(filterfalse(is_idle, quote.split())) for quote in quotes)
    states = {
        choice.words[0]: Filter(field=field.name, test="is", values=choice.values)
        for field in [field for field in dataset.fields if field.choices][:1]
        if (alone or not found) and all(each.field != field.name for each in found)
        for choice in field.choices
        if choice.values
    }
    meaning, translation = prompts()
    text = f"Request: {turn.request}\nWords: {sought}"
    selects = not found or any(_may_select(dataset, turn.request, w) for w in sought.split())
    kinds = [*([_SOUGHT] if selects else []), _FILLER, *([_STATE] if states else [])]
    schema = record({"is": one_of(kinds)}, {"which": one_of(states)})
    meant = {"is": _FILLER}
    if len(kinds) > 1:
        meant = await turn.fill(replace(meaning, text=text, schema=schema))
    if meant["is"] == _FILLER or not (selects or "which" in meant):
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


def names_one_row(dataset: Dataset, filters: Iterable[Filter]) -> bool:
    return any(each.field != ANY_TEXT and dataset.field(each.field).identifier for each in filters)


def _may_select(dataset: Dataset, request: str, word: str) -> bool:
    """A word in lower case is a name or a topic only where one can stand."""
    before, _, after = request.partition(word)
    of_rows = set(stems(after)[:2]) & set(stems(" ".join(dataset.words)))
    placed = _BEFORE_A_NAME.search(before) or _AFTER_A_NAME.match(after) or not before
    return bool(not (word.isalpha() and word.islower()) or of_rows or placed)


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
                if known := spelling(word):
                    found.append(known)
                elif not _misspells_the_rows(dataset, word):
                    unknown.append(containing(word))
    return found, unknown


def _spelling_with_rows(db: Db, dataset: Dataset, word: str) -> Filter | None:
    # "Kölner" and "Münchner" are made from a town's name.
    shorter = word.removesuffix("er"), stem(word), word.removesuffix("ner")
    spellings = [word, *(each for each in shorter if len(each) >= _SHORTEST_STEM)]
    filters = [containing(spelling) for spelling in dict.fromkeys(spellings)]
    for alike in dataset.synonyms:
        if stem(word) in map(stem, alike):
            filters.append(Filter(field=ANY_TEXT, test="contains", values=tuple(alike)))
    return next((each for each in filters if has_rows(db, dataset, each)), None)


def _misspells_the_rows(dataset: Dataset, word: str) -> bool:
    from rapidfuzz.distance import DamerauLevenshtein

    nouns = (stem(noun) for noun in dataset.words if len(noun) > _SHORTEST_STEM)
    return any(DamerauLevenshtein.distance(stem(word), noun) == 1 for noun in nouns)
