"""Reads MITRE's STIX bundle (2.0 or 2.1), from a file or from its published address."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel

from vieraugen.core import audit
from vieraugen.core.context import Context
from vieraugen.core.records import CONTROL_CHARACTERS
from vieraugen.desks.exercises.attack import finding
from vieraugen.desks.exercises.attack.catalogue import Technique, techniques
from vieraugen.errors import BadInput

PUBLISHED = (
    "https://raw.githubusercontent.com/mitre-attack/attack-stix-data/master/"
    "enterprise-attack/enterprise-attack.json"
)
MOST_MEGABYTES = 200
_MOST_BYTES = MOST_MEGABYTES * 2**20
_GZIP = b"\x1f\x8b"
_MARKUP = re.compile(r"\(Citation:[^)]*\)|</?code>|\]\(https?://[^)]*\)|\[")


class _Reference(BaseModel):
    source_name: str
    external_id: str = ""


class _Tactic(BaseModel):
    phase_name: str


class _Object(BaseModel):
    type: str
    id: str
    name: str = ""
    description: str = ""
    revoked: bool = False
    x_mitre_deprecated: bool = False
    external_references: list[_Reference] = []
    kill_chain_phases: list[_Tactic] = []
    relationship_type: str = ""
    source_ref: str = ""
    target_ref: str = ""


class _Bundle(BaseModel):
    objects: list[_Object]


def read(content: bytes, name: str) -> dict[Technique, str]:
    """Each technique, with the first paragraph of its description."""
    try:
        if content.startswith(_GZIP):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(_MOST_BYTES + 1)
        if len(content) > _MOST_BYTES:
            raise BadInput("attack.too_large", file=name, limit=MOST_MEGABYTES)
        found = dict(_techniques(_Bundle.model_validate(json.loads(content)).objects))
    except BadInput:
        raise
    except json.JSONDecodeError as error:
        raise BadInput("attack.no_json", file=name, line=error.lineno) from None
    except (OSError, EOFError, zlib.error):
        raise BadInput("extract.damaged", file=name) from None
    except (ValueError, RecursionError):
        raise BadInput("attack.no_bundle", file=name) from None
    if not found:
        raise BadInput("attack.no_bundle", file=name)
    return found


def import_file(ctx: Context, path: Path) -> list[Technique]:
    with path.open("rb") as file:
        return _store(ctx, read(file.read(_MOST_BYTES + 1), path.name), path.name)


def import_address(ctx: Context, address: str = PUBLISHED) -> list[Technique]:
    import httpx2

    ctx.require("exercises", "administer")
    content = bytearray()
    try:
        with httpx2.stream("GET", address, follow_redirects=True, timeout=60) as response:
            for chunk in response.raise_for_status().iter_bytes():
                content += chunk
                if len(content) > _MOST_BYTES:
                    break
    except httpx2.HTTPError as error:
        raise BadInput("attack.unreachable", address=address, cause=error) from None
    return _store(ctx, read(bytes(content), address), address)


def _store(ctx: Context, found: dict[Technique, str], origin: str) -> list[Technique]:
    ctx.require_person()
    ctx.require("exercises", "administer")
    rows = {t.id: {**vars(t), "tactics": " ".join(t.tactics)} for t in found}
    with ctx.store.write() as db:
        db.execute(techniques.delete().where(techniques.c.id.in_(rows)))
        db.execute(techniques.insert(), list(rows.values()))
        finding.index(ctx, db, found)
        audit.record(ctx, db, "attack.imported", "attack", origin=origin, count=len(rows))
    return list(found)


def _techniques(objects: list[_Object]) -> Iterator[tuple[Technique, str]]:
    ids = {
        each.id: reference.external_id
        for each in objects
        for reference in each.external_references
        if each.type == "attack-pattern" and reference.source_name == "mitre-attack"
        if re.fullmatch(r"T\d{4}(\.\d{3})?", reference.external_id)
    }
    replaced = {o.source_ref: o.target_ref for o in objects if o.relationship_type == "revoked-by"}
    for each in objects:
        if each.id in ids:
            technique = Technique(
                ids[each.id],
                CONTROL_CHARACTERS.sub(" ", each.name),
                tuple(tactic.phase_name for tactic in each.kill_chain_phases),
                each.revoked or each.x_mitre_deprecated,
                ids.get(replaced.get(each.id, ""), ""),
            )
            yield technique, _MARKUP.sub("", each.description.partition("\n")[0]).strip()
