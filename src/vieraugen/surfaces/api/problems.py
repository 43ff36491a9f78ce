"""The one shape of every error."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_json
from starlette.responses import Response

from vieraugen.errors import (
    BadInput,
    Forbidden,
    ModelError,
    NotFound,
    Refused,
    StaleRevision,
    VieraugenError,
)
from vieraugen.store.database import StoreError
from vieraugen.texts import Language, Text

CODES = {
    400: "malformed",
    401: "unauthenticated",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    413: "too_large",
    429: "too_many_requests",
    500: "crashed",
}
# The first that fits counts.
_KINDS = (
    (Forbidden, 403, "forbidden"),
    (NotFound, 404, "not_found"),
    (StaleRevision, 409, "stale_revision"),
    (Refused, 409, "refused"),
    (ModelError, 502, "model_failed"),
    (StoreError, 503, "store_failed"),
    (BadInput, 422, "invalid"),
    (VieraugenError, 409, "refused"),
)


class Unacceptable(VieraugenError):
    """A fault in the request as HTTP, which no desk has seen."""

    def __init__(self, status: int, text: Text, code: str | None = None) -> None:
        super().__init__(text)
        self.status, self.code = status, code or CODES[status]


@dataclass(frozen=True)
class FieldError:
    field: str
    message: str


@dataclass(frozen=True)
class Error:
    """`code` is for programs, `message` for people. `fields` names the arguments at fault."""

    code: str
    message: str
    fields: list[FieldError]


@dataclass(frozen=True)
class Problem:
    error: Error


def problem_of(error: VieraugenError, language: Language) -> tuple[int, Problem]:
    if isinstance(error, Unacceptable):
        status, code = error.status, error.code
    else:
        status, code = next((s, code) for kind, s, code in _KINDS if isinstance(error, kind))
    fields = [FieldError(f.field, f.cause(language)) for f in getattr(error, "faults", ())]
    return status, Problem(Error(code, error.text(language), fields))


def json_response(
    content: Any, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    """As the commands write it: money becomes a decimal string, and a date ISO."""
    return Response(to_json(content, inf_nan_mode="null"), status, headers, "application/json")


def error_response(
    error: VieraugenError, language: Language, headers: Mapping[str, str] | None = None
) -> Response:
    status, problem = problem_of(error, language)
    return json_response(problem, status, headers)
