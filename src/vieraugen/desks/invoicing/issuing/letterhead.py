"""The firm's logo. An issued invoice keeps the one that it was issued with."""

from vieraugen.core.context import Context
from vieraugen.desks.invoicing.company import Letterhead
from vieraugen.desks.invoicing.output.pictures import printable_logo
from vieraugen.desks.invoicing.snapshot import Invoice
from vieraugen.desks.invoicing.uploads import FileGiven, read_upload
from vieraugen.services import documents
from vieraugen.store.database import Db


def set_logo(ctx: Context, file: FileGiven | None) -> None:
    ctx.require_person()
    ctx.require("invoicing", "administer")
    logo = None
    if file is not None:
        upload = read_upload(file)
        png = printable_logo(upload.name, upload.content)
        with ctx.store.write() as db:
            logo = documents.add(ctx, db, "logo.png", "image/png", png)
    with ctx.store.write() as db:
        Letterhead(logo=logo).store(ctx, db)


def logo_of(db: Db, invoice: Invoice) -> bytes | None:
    return documents.load(db, invoice.seller.logo).content if invoice.seller.logo else None
