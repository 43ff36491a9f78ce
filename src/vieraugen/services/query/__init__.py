"""The typed, read-only query. A model never writes SQL: it points at words in the request."""

from vieraugen.services.query.dataset import Choice, Dataset, Field
from vieraugen.services.query.presenting import describe, present
from vieraugen.services.query.query import Filter, Query, Result, conditions, run
from vieraugen.services.query.tool import QueryTool

__all__ = [
    "Choice",
    "Dataset",
    "Field",
    "Filter",
    "Query",
    "QueryTool",
    "Result",
    "conditions",
    "describe",
    "present",
    "run",
]
