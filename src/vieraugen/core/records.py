"""The base of everything that a person, a file or a model fills in."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, field_validator

from vieraugen.errors import BadInput, VieraugenError
from vieraugen.texts import Text, join, label, say

# What neither XML, PostgreSQL nor a terminal can take as text.
CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

Line = Annotated[str, Field(max_length=300, pattern=r"^[^\r\n]*$")]
# Such as an IBAN, which people write in groups and in either case.
Code = Annotated[Line, AfterValidator(lambda written: "".join(written.split()).upper())]
Prose = Annotated[str, Field(max_length=20_000, json_schema_extra={"widget": "textarea"})]


class Record(BaseModel):
    """A form is derived from the fields; a field's label is `field.<name>` in a `texts.toml`."""

    model_config: ClassVar[ConfigDict] = ConfigDict(
        extra="forbid", frozen=True, str_strip_whitespace=True, defer_build=True
    )

    @field_validator("*", mode="before")
    @classmethod
    def _printable(cls, value: object) -> object:
        if isinstance(value, str) and not value.isprintable():
            return CONTROL_CHARACTERS.sub(" ", value).replace("\r\n", "\n")
        return value


R = TypeVar("R", bound=BaseModel)


def parse(kind: type[R], values: Mapping[str, Any] | R) -> R:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        faults = [fault for fault in error.errors() if not _is_sequel(fault)]
        raise BadInput(join(map(_explain, faults[:10]), "\n")) from None


def field_label(name: str) -> Text:
    return label(f"field.{name}", name)


def cause_of(fault: Any) -> Text:
    """For one of a `ValidationError`'s errors."""
    ours = fault.get("ctx", {}).get("error")
    if isinstance(ours, VieraugenError):
        return ours.text
    if fault["type"] == "string_too_short" and (fewest := fault["ctx"]["min_length"]) > 1:
        return say("invalid.too_few_characters", count=fewest)
    return label(f"invalid.{fault['type']}", fault["msg"])


def _is_sequel(fault: Any) -> bool:
    """Pydantic counts a tuple's entries without those that it has refused."""
    given = fault["input"]
    is_short = fault["type"] == "too_short" and isinstance(given, list | tuple)
    return is_short and len(given) >= fault["ctx"]["min_length"]


def _explain(fault: Any) -> Text:
    place = join((p + 1 if isinstance(p, int) else field_label(p) for p in fault["loc"]), " › ")
    cause = cause_of(fault)
    return say("invalid.at", place=place, cause=cause) if fault["loc"] else cause
