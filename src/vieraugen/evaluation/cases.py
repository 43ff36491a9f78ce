"""Labelled requests: what a person types, and each outcome that would be right."""

from collections import Counter
from collections.abc import Collection
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from vieraugen import desks
from vieraugen.core.records import Line, Record, parse
from vieraugen.errors import BadInput
from vieraugen.settings import read_toml
from vieraugen.texts import Language

Half = Literal["held-out", "tuning"]
GENERAL = "general"
# Found anywhere in a text, in any case. A bar separates alternatives: "price|how much".
Wording = Annotated[str, Field(pattern=r"^[^|]+(\|[^|]+)*$")]
Row = Annotated[tuple[str, ...], Field(min_length=1)]


class ExpectedCard(Record):
    """`payload` holds the fields that matter. Any warning or error not named here is false."""

    action: Line
    payload: dict[str, Any] = Field(default_factory=dict)
    mentions: tuple[Wording, ...] = ()
    warns: tuple[Line, ...] = ()
    may_warn: tuple[Line, ...] = ()
    optional: bool = False


class ExpectedWork(Record):
    """Work that needs no card, such as a report, an exercise or a vote."""

    tool: Line
    arguments: dict[str, Any] = Field(default_factory=dict)
    options: tuple[Wording, ...] = ()


class Expected(Record):
    """All of it must hold, and the answer may hold no other row, proposal or question."""

    rows: tuple[Row, ...] = ()
    figures: tuple[Decimal, ...] = ()
    says: tuple[Wording, ...] = ()
    proposals: tuple[ExpectedCard, ...] = ()
    starts: ExpectedWork | None = None
    asks: tuple[Wording, ...] = ()
    cannot: bool = False
    talks: bool = False

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if not any(value for _, value in self):
            raise BadInput("evaluation.expects_nothing")
        return self


class Case(Record):
    """`messages` are one conversation. The last answer is judged, and the proposals of all."""

    id: Annotated[Line, Field(min_length=1)]
    desk: Line = GENERAL
    needs: tuple[Line, ...] = ()
    kind: Line = ""
    language: Language
    messages: Annotated[
        tuple[Annotated[str, Field(min_length=1, max_length=4000)], ...], Field(min_length=1)
    ]
    right: Annotated[tuple[Expected, ...], Field(min_length=1)]

    def runs_without(self, disabled: Collection[str]) -> bool:
        return not any(desk in disabled for desk in (self.desk, *self.needs))


class _File(Record):
    case: Annotated[tuple[Case, ...], Field(min_length=1)]


def read(file: Path) -> list[Case]:
    try:
        found = parse(_File, read_toml(file)).case
    except BadInput as error:
        raise BadInput("evaluation.bad_file", file=file, cause=error.text) from None
    except ValueError as error:
        raise BadInput("evaluation.bad_file", file=file, cause=error) from None
    id_, times = Counter(case.id for case in found).most_common(1)[0]
    if times > 1:
        raise BadInput("evaluation.repeated_id", file=file, id=id_)
    return list(found)


def shipped(half: Half) -> list[Case]:
    """Each desk's `cases/<half>.toml`, and those here that belong to no desk."""
    files = sorted(Path(desks.__file__).parent.glob(f"*/cases/{half}.toml"))
    files.append(Path(__file__).with_name(GENERAL) / f"{half}.toml")
    return [case for file in files for case in read(file)]


def choose(
    cases: list[Case], of_desks: Collection[str], ids: Collection[str], limit: int | None
) -> list[Case]:
    """A limit takes cases at even steps, so that each desk keeps its share."""
    if unknown := set(ids) - {case.id for case in cases}:
        raise BadInput("evaluation.unknown_case", ids=", ".join(sorted(unknown)))
    known = sorted({case.desk for case in cases})
    if unknown := set(of_desks) - set(known):
        names = ", ".join(sorted(unknown))
        raise BadInput("evaluation.unknown_desk", names=names, known=", ".join(known))
    chosen = [
        case
        for case in cases
        if (not of_desks or case.desk in of_desks) and (not ids or case.id in ids)
    ]
    if not chosen:
        raise BadInput("evaluation.no_cases")
    count = min(limit or len(chosen), len(chosen))
    return [chosen[step * len(chosen) // count] for step in range(count)]
