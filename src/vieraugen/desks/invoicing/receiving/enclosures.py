"""A filed e-invoice's XML, and the files that it carries inside."""

import base64
import binascii

from vieraugen.desks.invoicing.receiving import examine, reading
from vieraugen.desks.invoicing.receiving.bills import Bill
from vieraugen.desks.invoicing.rules.formats import InvoiceXml
from vieraugen.errors import BadInput, NotFound
from vieraugen.services import documents
from vieraugen.services.documents import File
from vieraugen.store.database import Db


def xml_of(db: Db, bill: Bill) -> InvoiceXml | None:
    if bill.profile is None:
        return None
    return examine.open_invoice(bill.file, documents.load(db, bill.document_id).content)[0]


def enclosure(db: Db, bill: Bill, index: int) -> File:
    xml = xml_of(db, bill)
    attached = reading.terms_of(xml).all("attachment") if xml else []
    if not 0 <= index < len(attached):
        raise NotFound("document.unknown", id=index)
    attributes = attached[index].element.attrib
    name = attributes.get("filename", "")
    try:
        content = base64.b64decode(attached[index].value.encode())
    except binascii.Error:
        raise BadInput("extract.damaged", file=name) from None
    return File(name, attributes.get("mimeCode", ""), content)
