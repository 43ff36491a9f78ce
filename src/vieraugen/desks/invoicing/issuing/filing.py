"""After approval: the files are made and stored, and the covering mail is proposed."""

from vieraugen.core.actions import Delivery, FollowUp
from vieraugen.core.context import Context
from vieraugen.desks.invoicing import invoices, offers, wording
from vieraugen.desks.invoicing.issuing.letterhead import logo_of
from vieraugen.desks.invoicing.output import files, xml
from vieraugen.desks.invoicing.snapshot import Issued
from vieraugen.services import contacts, documents
from vieraugen.services.mail.drafts import MailDraft
from vieraugen.texts import say


def file_invoice(ctx: Context, invoice_id: int) -> Delivery:
    """Safe to repeat: files that are stored already stay as they are."""
    with ctx.store.read() as db:
        invoice, stored = invoices.load(db, invoice_id), invoices.files(db, invoice_id)
        logo = logo_of(db, invoice)
    if not stored:
        made = files.make(invoice, xml.write(invoice), logo)
        with ctx.store.write() as db:
            if not invoices.files(db, invoice_id):
                for file in made:
                    document_id = documents.add(ctx, db, file.name, file.media_type, file.content)
                    link = {"invoice_id": invoice_id, "document_id": document_id}
                    db.execute(invoices.invoice_files.insert().values(link))
            stored = invoices.files(db, invoice_id)
    return _delivery(ctx, invoice, stored, f"/invoices/{invoice_id}")


def file_offer(ctx: Context, offer_id: int) -> Delivery:
    with ctx.store.read() as db:
        offer = offers.load(db, offer_id)
        document_id, logo = offers.by_number(db, offer.number).document_id, logo_of(db, offer)
    if document_id is None:
        [file] = files.make(offer, None, logo)
        with ctx.store.write() as db:
            document_id = documents.add(ctx, db, file.name, file.media_type, file.content)
            offers.set_document(db, offer_id, document_id)
    return _delivery(ctx, offer, [document_id], f"/offers/{offer_id}")


def covering_mail(invoice: Issued, address: str, document_id: int) -> MailDraft:
    seller, language = invoice.seller, invoice.language
    named = {"kind": wording.kind_name(invoice.kind), "number": invoice.number}
    body = say(
        "invoice.mail_offer" if invoice.kind == "offer" else "invoice.mail_body",
        **named,
        date=invoice.issue_date,
        terms=wording.terms(invoice),
        signature="\n".join(filter(None, [seller.contact_person, seller.name])),
    )
    return MailDraft(
        to=[address],
        subject=say("invoice.mail_subject", **named, seller=seller.name[:200])(language),
        body=body(language),
        attachments=[document_id],
    )


def _delivery(ctx: Context, invoice: Issued, stored: list[int], link: str) -> Delivery:
    with ctx.store.read() as db:
        address = contacts.load(db, invoice.buyer.id).email
    mails = [covering_mail(invoice, address, stored[0])] if address else []
    kind = wording.kind_name(invoice.kind)
    return Delivery(
        say("invoice.issued", kind=kind, number=invoice.number, buyer=invoice.buyer.name),
        documents=tuple(stored),
        link=link,
        follow_ups=tuple(FollowUp("mail.send", mail) for mail in mails),
    )
