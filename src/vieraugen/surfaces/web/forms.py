"""Forms derived from records: their fields for a template, and the way back from what was posted.

A field's `json_schema_extra` may name a `widget`: `textarea`, `hidden`, or `document` for the id
or ids of stored documents. The fields that a record names as `rarely_needed` are folded away.
In a section of the settings, the wording `heading.<section>.<field>` stands above that field.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel
from starlette.datastructures import FormData, UploadFile

from vieraugen.core.context import Context
from vieraugen.core.records import field_label
from vieraugen.errors import BadInput
from vieraugen.models.schemas import Schema
from vieraugen.services import documents
from vieraugen.services.figures import parse_number
from vieraugen.texts import Text, catalog, label, say

_LARGEST_DOCUMENT = 25 * 2**20
BLANK_ROW = "__row__"


@dataclass
class Field:
    """`fields` are a group's members, or the blank row of a list; `rows` are a list's rows."""

    name: str
    widget: str
    label: Text
    hint: Text | None
    required: bool
    value: Any = ""
    options: Sequence[tuple[str, Text | str]] = ()
    fields: list["Field"] = field(default_factory=list)
    rows: list[list["Field"]] = field(default_factory=list)


class Form:
    def __init__(self, ctx: Context, record: type[BaseModel]) -> None:
        self._ctx, self._schema = ctx, record.model_json_schema()
        self._rare: Sequence[str] = getattr(record, "rarely_needed", ())
        self._section: str = getattr(record, "key", "")

    def fields(
        self, values: Mapping[str, Any], suggestions: Mapping[str, Sequence[str]] | None = None
    ) -> list[Field]:
        fields = self._fields(self._schema, values, "", suggestions or {})
        if not self._rare:
            return fields
        properties = self._schema["properties"]
        in_use = any(
            values.get(n) and values[n] != properties[n].get("default") for n in self._rare
        )
        more = Field("", "group", say("web.more_fields"), None, required=False, value=in_use)
        more.fields = [entry for entry in fields if entry.name in self._rare]
        return [*(entry for entry in fields if entry.name not in self._rare), more]

    def read(self, posted: FormData) -> dict[str, Any]:
        """What was typed, with empty fields left out, so that their defaults apply."""
        rows: dict[str, dict[str, None]] = {}
        for key in posted:
            parts = key.split(".")
            for depth, part in enumerate(parts):
                if part.isdecimal():
                    rows.setdefault(".".join(parts[:depth]), {})[part] = None
        return self._read(self._schema, posted, rows, "")

    def _shape(self, schema: Schema) -> tuple[str, Schema]:
        """The widget for a property, and its schema with references and `| None` resolved."""
        options = [self._resolved(o) for o in schema.get("anyOf", [schema])]
        options = [option for option in options if option.get("type") != "null"]
        kinds, shape = {option.get("type") for option in options}, {**options[0], **schema}
        if "widget" in shape:
            return shape["widget"], shape
        if "enum" in shape or "const" in shape:
            return "select", {"enum": [shape.get("const")], **shape}
        if "number" in kinds:
            return "decimal", shape
        if "string" in kinds:
            return {"date": "date", "password": "password"}.get(
                shape.get("format", ""), "text"
            ), shape
        if shape.get("type") == "array":
            item, inner = self._shape(shape.get("items", {}))
            return ("rows", inner) if item == "group" else ("list", shape)
        if "properties" in shape:
            return "group", shape
        if shape.get("type") == "boolean" and "anyOf" in schema:
            return "select", {**shape, "enum": ["yes", "no"]}
        return {"boolean": "checkbox", "integer": "integer"}.get(
            shape.get("type", ""), "json"
        ), shape

    def _resolved(self, schema: Schema) -> Schema:
        reference = schema.get("$ref", "").rpartition("/")[2]
        resolved: Schema = self._schema["$defs"][reference] if reference else schema
        return resolved

    def _fields(
        self,
        schema: Schema,
        values: Mapping[str, Any],
        prefix: str,
        suggestions: Mapping[str, Sequence[str]],
    ) -> list[Field]:
        fields = []
        for key, described in schema["properties"].items():
            if heading := catalog().get(f"heading.{self._section}.{prefix}{key}"):
                fields.append(Field("", "heading", heading, None, required=False))
            widget, shape = self._shape(described)
            name, value = prefix + key, values.get(key, described.get("default"))
            required = key in schema.get("required", ())
            entry = Field(name, widget, field_label(key), catalog().get(f"hint.{key}"), required)
            if widget == "group":
                entry.fields = self._fields(shape, value or {}, f"{name}.", suggestions)
                entry.value = bool(value)
            elif widget == "rows":
                rows = value or ([{}] if required else [])
                entry.fields = self._fields(shape, {}, f"{name}.{BLANK_ROW}.", suggestions)
                entry.rows = [
                    self._fields(shape, row, f"{name}.{index}.", suggestions)
                    for index, row in enumerate(rows)
                ]
            elif widget == "document":
                ids = value if isinstance(value, list | tuple) else [value] if value else []
                with self._ctx.store.read() as db:
                    for id in ids:
                        documents.require_visible(self._ctx, db, int(id))
                    entry.options = [(str(id), documents.name_of(db, int(id))) for id in ids]
            else:
                entry.value = self._written(widget, value)
                entry.options = [(text, text) for text in suggestions.get(key, ())]
                if widget == "select":
                    entry.options = [(str(c), label(f"choice.{c}", str(c))) for c in shape["enum"]]
                    entry.required |= described.get("default") is not None
            fields.append(entry)
        return fields

    def _written(self, widget: str, value: Any) -> Any:
        match widget:
            case "checkbox" | "password":
                return bool(value)
            case _ if value is None:
                return ""
            case "decimal" if self._ctx.language == "de":
                return str(value).replace(".", ",")
            case "list":
                return "\n".join(map(str, value))
            case "json" | "hidden":
                return json.dumps(value, ensure_ascii=False, default=str)
            case "select" if isinstance(value, bool):
                return "yes" if value else "no"
            case _:
                return str(value)

    def _read(
        self, schema: Schema, posted: FormData, rows: Mapping[str, Mapping[str, None]], prefix: str
    ) -> dict[str, Any]:
        values: dict[str, Any] = {}
        typed_in = not prefix
        for key, described in schema["properties"].items():
            widget, shape = self._shape(described)
            name = prefix + key
            value: Any
            if widget == "group":
                value = self._read(shape, posted, rows, f"{name}.") or None
            elif widget == "rows":
                read = (self._read(shape, posted, rows, f"{name}.{i}.") for i in rows.get(name, ()))
                value = [row for row in read if row]
            elif widget == "document":
                ids = [id for entry in posted.getlist(name) if (id := self._document(entry))]
                value = ids if shape.get("type") == "array" else ids[-1] if ids else None
            else:
                value = self._typed(widget, str(posted.get(name, "")))
            if value is not None:
                values[key] = value
                default = self._written(widget, described.get("default"))
                typed_in |= bool(value) and (widget == "rows" or posted.get(name) != default)
        return values if typed_in else {}

    def _typed(self, widget: str, text: str) -> Any:
        """What cannot be read stays as typed, for the record to refuse and the form to show."""
        if widget == "checkbox":
            return bool(text)
        if widget == "list":
            return [line.strip() for line in text.splitlines() if line.strip()]
        if not text.strip():
            return None
        try:
            if widget == "decimal":
                return parse_number(text.strip("€% "), self._ctx.language)
            return json.loads(text) if widget in ("json", "hidden") else text
        except ValueError:
            return text

    def _document(self, entry: UploadFile | str) -> int | None:
        if isinstance(entry, str):
            return int(entry) if entry.isdecimal() else None
        if not entry.filename:
            return None
        if (entry.size or 0) > _LARGEST_DOCUMENT:
            raise BadInput(say("web.document_too_large", name=entry.filename))
        content, media_type = entry.file.read(), entry.content_type or "application/octet-stream"
        with self._ctx.store.write() as db:
            return documents.add(self._ctx, db, entry.filename, media_type, content)
