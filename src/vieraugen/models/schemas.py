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


def _as_meant(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Hosted models write null for an unused key. Small ones repeat a key to go on with a list."""
    merged: dict[str, Any] = {}
    for key, value in pairs:
        if isinstance(value, list) and isinstance(before := merged.get(key), list):
            merged[key] = [*before, *(item for item in value if item not in before)]
        elif value is not None:
            merged[key] = value
    return merged


def parse_reply(text: str, schema: Schema) -> dict[str, Any]:
    import jsonschema

    try:
        value: dict[str, Any] = json.loads(text, object_pairs_hook=_as_meant)
    except (ValueError, RecursionError) as error:
        raise BadReply("model.bad_reply", cause=f"not JSON: {error}") from None
    fault = jsonschema.exceptions.best_match(
        jsonschema.Draft202012Validator(schema).iter_errors(value)
    )
    if fault:
        raise BadReply("model.bad_reply", cause=f"{fault.json_path}: {fault.message[:300]}")
    return value
