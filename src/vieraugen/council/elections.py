"""Ballots cast elsewhere: PrefLib files, and tables in CSV or Excel."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby
from pathlib import Path
from typing import Literal

from vieraugen.council.counting.ballots import Ballots, require_size
from vieraugen.council.files import lines_of
from vieraugen.errors import BadInput
from vieraugen.services import tables
from vieraugen.services.tables.mapping import key
from vieraugen.services.tables.values import is_number
from vieraugen.texts import Text, say

Cells = Literal["ranks", "scores"]
_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
_PLACE = r"(?:[0-9]{1,9}|\{[0-9]{1,9}(?:,[0-9]{1,9})*\})"
_ORDER = re.compile(rf"([0-9]{{1,15}}):({_PLACE}(?:,{_PLACE})*)")
_SPACED_MARK = re.compile(r" ?([:,{}]) ?")
_ORDINALS = ("first|erst", "second|zweit", "third|dritt", "fourth|viert", "fifth|fuenft")
_VOTER = tables.Field(
    "voter", aliases=("name", "id", "agent", "ballot", "Nr", "Wähler", "Mitglied", "Stimmzettel")
)
_WEIGHT = tables.Field("weight", "number", ("count", "votes", "Gewicht", "Anzahl", "Stimmen"))


@dataclass(frozen=True)
class Election:
    """`notes` say what was skipped or concluded while reading."""

    options: list[str]
    ballots: Ballots
    notes: Sequence[Text] = ()


def read_election(
    path: Path | str,
    cells: Cells | None = None,
    decimal: Literal["point", "comma"] | None = None,
) -> Election:
    """`cells` says what a table's numbers are, where they could be either."""
    path = Path(path)
    if path.suffix.lower() in _TABLES:
        return _from_table(path, cells, tables.Conventions(decimal))
    return _from_preflib(path)


def _from_preflib(path: Path) -> Election:
    """The ordinal formats soc, soi, toc and toi: see preflib.org/format."""
    header: dict[str, str] = {}
    lines = []
    for number, line in lines_of(path):
        if line.startswith("#"):
            name, _, value = line[1:].partition(":")
            header[" ".join(name.upper().split())] = value.strip()
        else:
            lines.append((number, line))
    stated = header.get("NUMBER ALTERNATIVES", "")
    if not re.fullmatch("[0-9]{1,9}", stated):
        raise BadInput("council.not_preflib", file=path)
    size = int(stated)
    require_size(size)
    # A few files number their options from 0.
    first = 0 if "ALTERNATIVE NAME 0" in header else 1
    counts, rankings = [], []
    for number, line in lines:
        try:
            voters, ranking = _order(line, first, size)
        except BadInput as error:
            raise BadInput("council.at_line", file=path, line=number, cause=error.text) from None
        counts.append(voters)
        rankings.append(ranking)
    if header.get("NUMBER VOTERS", str(sum(counts))) != str(sum(counts)):
        raise BadInput(
            "council.voters_differ", file=path, stated=header["NUMBER VOTERS"], found=sum(counts)
        )
    names = [header.get(f"ALTERNATIVE NAME {n}") or str(n) for n in range(first, first + size)]
    return Election(names, Ballots.from_rankings(rankings, size, counts))


def _order(line: str, first: int, size: int) -> tuple[int, list[list[int]]]:
    found = _ORDER.fullmatch(_SPACED_MARK.sub(r"\1", " ".join(line.split())))
    if not found:
        raise BadInput("council.bad_order", found=line[:60])
    places = [place.strip("{}").split(",") for place in re.findall(_PLACE, found[2])]
    ranking = [[int(option) - first for option in place] for place in places]
    listed = [option for place in ranking for option in place]
    if min(listed) < 0 or max(listed) >= size:
        raise BadInput("council.outside", first=first, last=first + size - 1)
    if len(set(listed)) < len(listed):
        raise BadInput("council.listed_twice")
    return int(found[1]), ranking


def _from_table(path: Path, cells: Cells | None, conventions: tables.Conventions) -> Election:
    """Each row is a ballot: a number under each option's name, or options' names in order."""
    known = [name for field in (_VOTER, _WEIGHT) for name in (field.name, *field.aliases)]
    sheet = tables.open_sheet(path, known)
    table = tables.Table(sheet, [_VOTER, _WEIGHT], conventions=conventions)
    columns, rows = table.unmapped, list(table.rows())
    if not rows:
        raise BadInput("council.empty_file", file=path)
    weights = list(_weights(table, rows)) if "weight" in table.mapping else None
    written = [cell for row in rows for cell in row.extra.values() if cell]
    if columns and all(map(is_number, columns)):
        raise BadInput("council.no_header", file=path)
    for row in rows:
        if not any(row.extra.values()):
            raise BadInput("council.at_row", file=path, row=row.number, cause=say("council.blank"))
    if 2 * sum(map(is_number, written)) <= len(written):
        return _from_names(table, rows, weights)
    fields = [tables.Field(column, "number") for column in columns]
    numeric = tables.Table(sheet, fields, {column: column for column in columns}, conventions)
    numbers = [[row.values[column] for column in columns] for row in numeric.rows()]
    require_size(len(columns))
    places = {None, *range(1, len(columns) + 1)}
    if cells is None and all(number in places for row in numbers for number in row):
        raise BadInput("council.ranks_or_scores", file=path)
    for row, given in zip(rows, numbers, strict=True):
        for column, number in zip(columns, given, strict=True):
            if number not in places if cells == "ranks" else number is None:
                cause = say(f"council.bad_cell.{cells or 'scores'}", last=len(columns))
                raise numeric.error(row.number, column, cause)
    if cells == "ranks":
        ballots = Ballots.from_rankings(list(map(_by_rank, numbers)), len(columns), weights)
    else:
        ballots = Ballots.from_scores(numbers, weights)
    return Election(columns, ballots, table.notes)


def _from_names(
    table: tables.Table, rows: list[tables.Row], weights: list[Decimal] | None
) -> Election:
    """Options are numbered as they first appear. Case and spacing make no difference."""
    numbers: dict[str, int] = {}
    names: list[str] = []
    rankings = []
    if set(map(key, table.unmapped)) & {key(name) for row in rows for name in row.extra.values()}:
        raise BadInput("council.no_header", file=table.sheet.file)
    columns = _in_order_of_place(table)
    for row in rows:
        ranking: list[int] = []
        for column in columns:
            if name := row.extra[column]:
                plain = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
                option = numbers.setdefault(plain, len(numbers))
                if option == len(names):
                    names.append(name)
                if option in ranking:
                    raise table.error(row.number, column, say("council.listed_twice"))
                ranking.append(option)
        rankings.append(ranking)
    # "Bonn." may be a slip, but "C++" and "C#" are not: only the person can tell.
    groups = (list(group) for _, group in groupby(sorted(names, key=key), key))
    alike = [say("council.alike", names=" / ".join(group)) for group in groups if group[1:]]
    ballots = Ballots.from_rankings(rankings, len(names), weights)
    return Election(names, ballots, [*table.notes, *alike])


def _in_order_of_place(table: tables.Table) -> list[str]:
    """A column's name gives its place, so that a column of remarks cannot pass for one."""
    if len(table.unmapped) == 1:
        return table.unmapped
    places: dict[int, str] = {}
    for column in table.unmapped:
        named = [int(digits) for digits in re.findall("[0-9]{1,9}", column)]
        named += [n for n, words in enumerate(_ORDINALS, 1) if re.search(words, key(column))]
        if len(named) != 1 or places.setdefault(named[0], column) != column:
            raise BadInput("council.which_place", file=table.sheet.file, column=column)
    return [places[place] for place in sorted(places)]


def _weights(table: tables.Table, rows: list[tables.Row]) -> Iterator[Decimal]:
    for row in rows:
        weight = row.values["weight"]
        if weight is None or weight < 0:
            raise table.error(row.number, "weight", say("council.bad_cell.weight"))
        yield weight


def _by_rank(ranks: list[Decimal | None]) -> list[list[int]]:
    ranked = sorted((rank, option) for option, rank in enumerate(ranks) if rank is not None)
    return [[option for _, option in tied] for _, tied in groupby(ranked, lambda pair: pair[0])]
