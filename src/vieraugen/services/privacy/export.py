"""A copy of a person's data (GDPR Art. 15), as a ZIP file."""

import zipfile
from collections.abc import Iterator
from typing import IO, Any

from pydantic_core import to_json

from vieraugen.core import audit
from vieraugen.core.blocks import Paragraph, plain_text
from vieraugen.core.context import Context
from vieraugen.core.person import Person
from vieraugen.core.shares import Holding
from vieraugen.services import documents
from vieraugen.services.privacy import plan
from vieraugen.services.privacy.survey import Who, survey
from vieraugen.store.database import Db
from vieraugen.texts import join, say


def write(ctx: Context, who: Who, file: IO[bytes]) -> int:
    """Returns how many records concern the person."""
    ctx.require_person()
    with ctx.store.read() as db, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        found = survey(ctx, db, who)
        person, records = found.person, []
        for holding in found.holdings:
            record = _record(db, person, holding)
            if holding.own:
                record["files"] = list(_add_files(db, archive, holding))
            records.append(record)
        archive.writestr("data.json", to_json({"at": ctx.now(), "records": records}, indent=2))
        name = join((*person.names, *person.addresses))
        items = [plan.item_of(holding, ctx.today()) for holding in found.holdings]
        intro = Paragraph(say("privacy.export_intro", name=name, day=ctx.today()))
        archive.writestr("README.txt", plain_text([intro, plan.overview(items)], ctx.language))
    with ctx.store.write() as db:
        exported = [holding.record for holding in found.holdings]
        audit.record(ctx, db, "person.exported", "person", records=exported)
    return len(exported)


def _record(db: Db, person: Person, holding: Holding) -> dict[str, Any]:
    rows = [dict(row) for query in holding.rows for row in db.execute(query).mappings()]
    record: dict[str, Any] = {"kind": holding.kind, "id": holding.id}
    if holding.keep:
        record |= {"kept_as": holding.keep.reason, "kept_until": holding.keep.until}
    if holding.own:
        return record | {"data": rows}
    return record | {"passages": list(dict.fromkeys(person.passages(rows)))}


def _add_files(db: Db, archive: zipfile.ZipFile, holding: Holding) -> Iterator[str]:
    for id in dict.fromkeys(holding.files):
        document = documents.load(db, id)
        path = f"files/{holding.kind}-{holding.id}/{id}-{document.name}"
        archive.writestr(path, document.content)
        yield path
