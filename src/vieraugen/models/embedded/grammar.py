"""From a JSON schema to a llama.cpp grammar.

llama.cpp's own translation lets the model indent, which costs a third more tokens, and fixes the
order of optional keys, so a model that writes the second one first has lost the first. This one
gives one line, with required keys in order and optional ones in any order after them.
"""

import json

from vieraugen.models.schemas import Schema, one_line

_PRIMITIVES = r"""
char ::= [^"\\\x00-\x1f] | "\\" ["\\n]
integer ::= "-"? ("0" | [1-9] [0-9]{0,14})
number ::= integer ("." [0-9]{1,6})?
boolean ::= "true" | "false"
"""
# llama.cpp refuses a rule that repeats more than 2,000 times.
_MOST_REPEATS = 1500


def opening_of(schema: Schema) -> str:
    """How every reply starts. The model reads that in a third of the time it takes to write it."""
    return "".join(f"{{{one_line(key)}:" for key in schema.get("required", [])[:1])


def grammar_for(schema: Schema) -> str:
    """For what follows the opening."""
    rules: dict[str, str] = {}

    def rule(part: Schema) -> str:
        return rules.setdefault(body(part), f"r{len(rules)}")

    def body(part: Schema) -> str:
        if "$ref" in part:
            return rule(schema["$defs"][part["$ref"].rpartition("/")[2]])
        if "const" in part or "enum" in part:
            return " | ".join(_literal(one_line(v)) for v in part.get("enum") or [part["const"]])
        if "anyOf" in part:
            return " | ".join(rule(option) for option in part["anyOf"])
        match part["type"]:
            case "object":
                return members(part)
            case "array":
                items = _listed(rule(part["items"]), part.get("minItems", 0), part.get("maxItems"))
                return f'"[" {items} "]"'
            case "string":
                length = _repeats(part.get("minLength", 0), part.get("maxLength"))
                return rf'"\"" char{length} "\""'
            case "null":
                return '"null"'
            case primitive:
                return str(primitive)

    def members(part: Schema, opened: bool = False) -> str:
        starts = {key: f"{one_line(key)}: " for key in part["properties"]}
        if opened:
            starts[part["required"][0]] = " "
        pairs = {
            key: f"{_literal(starts[key])} {rule(value)}"
            for key, value in part["properties"].items()
        }
        required = ' ", " '.join(pairs.pop(key) for key in part.get("required", []))
        rest = ""
        if pairs:
            any_pair = rules.setdefault(" | ".join(pairs.values()), f"r{len(rules)}")
            most = min(len(pairs), 10)
            rest = f'(", " {any_pair}){{0,{most}}}' if required else _listed(any_pair, 0, most)
        inside = f'{required} {rest} "}}"'
        return inside if opened else f'"{{" {inside}'

    root = members(schema, opened=True) if opening_of(schema) else rule(schema)
    named = "\n".join(f"{name} ::= {text}" for text, name in rules.items())
    return f"root ::= {root}\n{named}{_PRIMITIVES}"


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _repeats(least: int, most: int | None) -> str:
    return f"{{{least},{most if most is not None and most <= _MOST_REPEATS else ''}}}"


def _listed(item: str, least: int, most: int | None) -> str:
    more = _repeats(max(least - 1, 0), most - 1 if most else None)
    items = item if most == 1 else f'{item} (", " {item}){more}'
    return items if least else f"({items})?"
