"""The OpenAPI 3.1 document, from the endpoints' types."""

import json
from functools import lru_cache
from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode
from pydantic_core.core_schema import ModelSchema

from vieraugen.core.desk import Registry
from vieraugen.surfaces.api import catalog, idempotency
from vieraugen.surfaces.api.arguments import Arguments
from vieraugen.surfaces.api.endpoints import PREFIX, Download, Endpoint, Stream
from vieraugen.surfaces.api.problems import Problem
from vieraugen.texts import label

Json = dict[str, Any]
_SCHEMAS = "#/components/schemas/"
_ERRORS = {
    "400": "The request is malformed.",
    "401": "The token is missing, unknown or has ended.",
    "403": "The token lacks the role.",
    "404": "There is no such record.",
    "409": "A rule forbids it, the revision is stale, or the idempotency key is held.",
    "413": "The body is too large.",
    "422": "The arguments cannot be used, or the idempotency key was used for another request.",
    "429": "Too many requests.",
    "502": "The model has failed.",
    "503": "The database is out of reach.",
}
_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "A repeat with the same key gets the first answer, and does nothing again.",
    "schema": {"type": "string", "pattern": idempotency.KEY},
}


class Described(GenerateJsonSchema):
    """A draft's fields get the hints of its form, and no titles that only repeat their names."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: ModelSchema) -> Json:
        described = super().model_schema(schema)
        if self.mode == "validation" and not issubclass(schema["cls"], Arguments):
            for name, field in described.get("properties", {}).items():
                if hint := label(f"hint.{name}", "").en:
                    field.setdefault("description", hint)
        return described


@lru_cache(maxsize=1)
def document(registry: Registry) -> Json:
    endpoints = catalog.of(registry)
    wanted: set[tuple[Any, JsonSchemaMode]] = {(Problem, "serialization")}
    wanted |= {(endpoint.arguments, "validation") for endpoint in endpoints}
    wanted |= {(e.result, "serialization") for e in endpoints if e.result not in (Download, Stream)}
    references, definitions = TypeAdapter.json_schemas(
        [(kind, mode, TypeAdapter(kind)) for kind, mode in wanted],
        ref_template=_SCHEMAS + "{model}",
        schema_generator=Described,
    )
    schemas = definitions["$defs"]
    paths: Json = {}
    for endpoint in endpoints:
        arguments = schemas[_name_of(references[endpoint.arguments, "validation"])]
        result = references.get((endpoint.result, "serialization"), {})
        path = PREFIX + endpoint.path.replace(":path}", "}")
        paths.setdefault(path, {})[endpoint.method.lower()] = _operation(
            endpoint, arguments, result
        )
    problem = {"application/json": {"schema": references[Problem, "serialization"]}}
    # Records of arguments are written out where they are used.
    written = json.dumps([paths, schemas, problem])
    named = {name: schema for name, schema in schemas.items() if f'{_SCHEMAS}{name}"' in written}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Vieraugen", "version": version("vieraugen")},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "responses": {s: {"description": d, "content": problem} for s, d in _ERRORS.items()},
            "schemas": named,
        },
    }


def _name_of(reference: Json) -> str:
    return str(reference["$ref"]).removeprefix(_SCHEMAS)


def _operation(endpoint: Endpoint, arguments: Json, result: Json) -> Json:
    fields, required = dict(arguments["properties"]), arguments.get("required", [])
    parameters = [_parameter(name, "path", fields.pop(name), True) for name in endpoint.in_path]
    operation = {
        "operationId": endpoint.name,
        "tags": [endpoint.noun],
        "summary": endpoint.summary,
        "description": endpoint.description.partition("\n\n")[2],
        "x-area": endpoint.area,
        "x-role": endpoint.role,
        "parameters": [*parameters, _KEY] if endpoint.writes else parameters,
        "responses": {
            str(endpoint.status): {"description": "Done.", "content": _content(endpoint, result)},
            **{status: {"$ref": f"#/components/responses/{status}"} for status in _ERRORS},
        },
    }
    if endpoint.method == "GET":
        parameters += [_parameter(name, "query", s, name in required) for name, s in fields.items()]
    elif fields:
        needed = [name for name in required if name in fields]
        body = arguments | {"properties": fields, "required": needed}
        kind = "multipart/form-data" if endpoint.takes_file else "application/json"
        operation["requestBody"] = {"required": bool(needed), "content": {kind: {"schema": body}}}
    return operation


def _parameter(name: str, place: str, schema: Json, required: bool) -> Json:
    # A query has no way to say null: the parameter is left out instead.
    if "anyOf" in schema:
        kinds = [kind for kind in schema["anyOf"] if kind != {"type": "null"}]
        schema = {"description": schema.get("description", ""), "anyOf": kinds}
    described = {"description": schema["description"]} if schema.get("description") else {}
    return {"name": name, "in": place, "required": required, "schema": schema, **described}


def _content(endpoint: Endpoint, result: Json) -> Json:
    if endpoint.result is Download:
        return {"*/*": {}}
    if endpoint.result is Stream:
        return {"text/event-stream": {}}
    return {"application/json": {"schema": result}}
