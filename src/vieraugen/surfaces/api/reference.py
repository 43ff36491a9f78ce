"""The API's reference as a page, behind the login. It is drawn from the OpenAPI document."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from fastapi import APIRouter, Request, Response

from vieraugen.surfaces.api.problems import json_response
from vieraugen.surfaces.web.shell import Ctx, render

router = APIRouter()
Json = dict[str, Any]
_BOUNDS = {"minimum": "≥", "maximum": "≤", "exclusiveMinimum": ">", "exclusiveMaximum": "<"}


@dataclass(frozen=True)
class Word:
    """Part of a type's description. With `record`, it links to that record's fields."""

    text: str
    record: str | None = None


@dataclass(frozen=True)
class Row:
    name: str
    kind: list[Word]
    required: bool
    default: object
    description: str


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    described: Json
    arguments: list[Row]
    about_arguments: str
    sent_as: str
    status: str
    answer: list[Word]


@router.get("/api")
def reference(request: Request, ctx: Ctx) -> Response:
    from vieraugen.surfaces.api import openapi

    document = openapi.document(ctx.registry)
    operations = [
        _operation(method, path, described)
        for path, methods in document["paths"].items()
        for method, described in methods.items()
    ]
    operations.sort(key=_noun)
    records = {
        name: (schema.get("description", ""), _rows(schema))
        for name, schema in sorted(document["components"]["schemas"].items())
    }
    nouns = {noun: list(group) for noun, group in groupby(operations, _noun)}
    return render(request, "api_reference.html", nouns=nouns, records=records)


@router.get("/api/openapi.json")
def download(ctx: Ctx) -> Response:
    from vieraugen.surfaces.api import openapi

    return json_response(openapi.document(ctx.registry))


def _noun(operation: Operation) -> str:
    return str(operation.described["tags"][0])


def _operation(method: str, path: str, described: Json) -> Operation:
    arguments = [
        _row(parameter["name"], parameter["schema"], parameter["required"])
        for parameter in described["parameters"]
        if parameter["in"] != "header"
    ]
    sent_as = about = ""
    if "requestBody" in described:
        [(sent_as, body)] = described["requestBody"]["content"].items()
        arguments += _rows(body["schema"])
        about = body["schema"].get("description", "")
    status, response = next(iter(described["responses"].items()))
    [(media_type, content)] = response["content"].items()
    answer = list(_words(content["schema"])) if content else [Word(media_type)]
    return Operation(method.upper(), path, described, arguments, about, sent_as, status, answer)


def _rows(record: Json) -> list[Row]:
    required = record.get("required", ())
    return [_row(name, s, name in required) for name, s in record.get("properties", {}).items()]


def _row(name: str, schema: Json, required: bool) -> Row:
    default, description = schema.get("default"), schema.get("description", "")
    return Row(name, list(_words(schema)), required, default, description)


def _words(schema: Json) -> Iterator[Word]:
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        yield Word(name, name)
    elif "enum" in schema:
        yield Word(" | ".join(map(str, schema["enum"])))
    elif "anyOf" in schema:
        for index, choice in enumerate(schema["anyOf"]):
            yield from [Word("or")] if index else []
            yield from _words(choice)
    elif "items" in schema:
        yield Word("list of")
        yield from _words(schema["items"])
    else:
        bounds = (f"{sign} {schema[key]:.15g}" for key, sign in _BOUNDS.items() if key in schema)
        yield Word(" ".join([schema.get("format") or schema.get("type", "any"), *bounds]))
