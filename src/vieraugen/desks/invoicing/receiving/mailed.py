"""Bills that come by mail. No person has handed them in, so each becomes a card."""

import re
from typing import Literal

from vieraugen.core.context import Context
from vieraugen.core.preferences import Preferences
from vieraugen.desks.invoicing.receiving import filing
from vieraugen.desks.invoicing.receiving.filing import Arrival
from vieraugen.errors import BadInput
from vieraugen.services import documents
from vieraugen.services.mail.mailbox import Mail

# Only spares the model the many PDFs that never speak of an invoice. The model decides the rest.
_MIGHT_BE_A_BILL = re.compile(r"\b(rechnung|gutschrift|invoice|credit note|factur)", re.IGNORECASE)


class Receiving(Preferences):
    key = "receiving"

    bills_from_mail: Literal["all_bills", "only_e_invoices", "no_bills"] = "all_bills"


def take_from_mail(ctx: Context, mail: Mail) -> None:
    with ctx.store.read() as db:
        wanted = Receiving.load(db).bills_from_mail
    if wanted == "no_bills":
        return
    arrivals = _arrivals(ctx, mail)
    e_invoices = [arrival for arrival in arrivals if arrival.profile]
    # A plain PDF beside an e-invoice is its printed view, or an enclosure.
    if not e_invoices and wanted == "all_bills":
        arrivals = [each for each in arrivals if _MIGHT_BE_A_BILL.search(each.read.text)]
    else:
        arrivals = e_invoices
    for arrival in arrivals:
        filing.file_arrival(ctx, arrival, mail.id, wait=False)


def _arrivals(ctx: Context, mail: Mail) -> list[Arrival]:
    found = []
    for attachment in mail.attachments:
        if attachment.name.lower().endswith((".xml", ".pdf")):
            with ctx.store.read() as db:
                content = documents.load(db, attachment.document_id).content
            try:
                found.append(filing.look_at(ctx, attachment.name, content))
            except BadInput:
                continue  # It stays with the mail, where a person sees it.
    return found
