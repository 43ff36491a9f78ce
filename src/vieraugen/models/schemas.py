"""JSON schemas for a model's reply: small builders, and the check of what came back."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from vieraugen.errors import BadReply

Schema = dict[str, Any]


def record(
    required: Mapping[str, Schema] | None = None, optional: Mapping[str, Schema] | None = None
) -> Schema:
    """An object. An optional key whose closed set is empty is not offered at all."""
    offered = {key: s for key, s in (optional or {}).items() if s.get("enum") != []}
    return {
        "type": "object",
        "properties": {**(required or {}), **offered},
        "required": list(required or {}),
        "additionalProperties": False,
    }


def one_of(choices: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(dict.fromkeys(choices))}


def words(longest: int, shortest: int = 1) -> Schema:
    return {"type": "string", "minLength": shortest, "maxLength": longest}


def several(item: Schema, most: int, least: int = 1) -> Schema:
    return {"type": "array", "items": item, "minItems": least, "maxItems": most}


BOOLEAN: Schema = {"type": "boolean"}


def one_line(value: object) -> str:
    """JSON exactly as the embedded model's grammar writes it; for examples in prompts."""
    return json.dumps(value, ensure_ascii=False)


def parse_reply(text: str, schema: Schema) -> dict[str, Any]:
    import jsonschema

    try:
        # Hosted models like to spell out an optional key that they do not use as null.
        value: dict[str, Any] = json.loads(
            text, object_hook=lambda pairs: {k: v for k, v in pairs.items() if v is not None}
        )
    except (ValueError, RecursionError) as error:
        raise BadReply("model.bad_reply", cause=f"not JSON: {error}") from None
    fault = jsonschema.exceptions.best_match(
        jsonschema.Draft202012Validator(schema).iter_errors(value)
    )
    if fault:
        raise BadReply("model.bad_reply", cause=f"{fault.json_path}: {fault.message[:300]}")
    return value
