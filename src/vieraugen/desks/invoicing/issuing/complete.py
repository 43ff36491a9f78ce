"""A draft, filled in from the contact, the company and the articles, and added up."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from vieraugen.desks.invoicing import amounts, articles, invoices, offers, vat
from vieraugen.desks.invoicing.company import Company, Letterhead
from vieraugen.desks.invoicing.drafts import (
    CancelDraft,
    InvoiceDraft,
    LineDraft,
    OfferDraft,
    SaleDraft,
)
from vieraugen.desks.invoicing.output import units
from vieraugen.desks.invoicing.snapshot import Buyer, Earlier, Invoice, Position, Seller, total
from vieraugen.errors import BadInput
from vieraugen.services import contacts
from vieraugen.store.database import Db
from vieraugen.texts import Language, money, say


def invoice(db: Db, draft: InvoiceDraft) -> Invoice:
    contact = contacts.resolve(db, draft.buyer)
    deducts = dict.fromkeys(_earlier(db, number) for number in draft.deducts)
    sale = _sale(db, draft, contact, tuple(deducts))
    if draft.iban:
        sale["seller"] = sale["seller"].model_copy(update={"iban": draft.iban})
    if draft.kind == "credit_note":
        sale |= {"due_in_days": 0, "skonto_percent": None, "skonto_days": None}
        sale["note"] = draft.note
    return Invoice(
        **sale,
        kind=draft.kind,
        issue_date=draft.issue_date,
        supply_date=draft.supply_date,
        supply_end=draft.supply_end,
        order_number=draft.order_number,
        offer=offers.by_number(db, draft.offer).number if draft.offer else "",
        refers_to=_earlier(db, draft.refers_to) if draft.refers_to else None,
        # Public authorities, which alone have a Leitweg-ID, ask for XRechnung.
        format=draft.format or ("xrechnung_cii" if contact.leitweg_id else "zugferd"),
    )


def offer(db: Db, draft: OfferDraft) -> Invoice:
    sale = _sale(db, draft, contacts.resolve(db, draft.buyer), ())
    return Invoice(**sale, kind="offer", valid_days=draft.valid_days)


def cancellation(db: Db, draft: CancelDraft) -> Invoice:
    """The invoice once more, line for line, in the buyer's favour."""
    earlier = _earlier(db, draft.invoice)
    original = invoices.load(db, earlier.id)
    changes = {
        "kind": "cancellation",
        "refers_to": earlier,
        "note": draft.reason,
        "issue_date": None,
        "due_in_days": 0,
        "skonto_percent": None,
        "skonto_days": None,
        "deducts": (),
        "offer": "",
    }
    kept = {name: getattr(original, name) for name in Invoice.model_fields}
    return Invoice.model_validate(kept | changes)


def _sale(
    db: Db, draft: SaleDraft, contact: contacts.Contact, deducts: tuple[Earlier, ...]
) -> dict[str, Any]:
    company, gross = Company.load(db), draft.prices_are_gross
    case, language = draft.vat_case or company.vat_case, draft.language or contact.language
    usual_rate = company.vat_rate if case == "standard" else Decimal(0)
    lines = [_line(db, line, case, usual_rate, gross, language) for line in draft.lines]
    lines += [line for earlier in deducts for line in _deductions(earlier, language, gross)]
    discount = amounts.quoted_discount(lines, draft.discount_percent, draft.discount_amount)
    shares = amounts.vat_breakdown(lines, discount, gross)
    due = amounts.promised(lines, discount, gross) - total(e.amount_due for e in deducts)
    days = (draft.due_in_days, contact.payment_days, company.due_in_days)
    all_taxed = all(share.category == "S" for share in shares)
    return {
        "seller": Seller(
            **company.model_dump(include=set(Seller.model_fields)), logo=Letterhead.load(db).logo
        ),
        "buyer": Buyer(**contact.model_dump(include=set(Buyer.model_fields))),
        "lines": lines,
        "vat": shares,
        "total_net": total(share.net for share in shares),
        "total_vat": total(share.vat for share in shares),
        "total_gross": amounts.gross_of(shares),
        "rounding": due - amounts.gross_of(shares),
        "amount_due": due,
        "prices_are_gross": gross,
        "discount_percent": draft.discount_percent or None,
        "discount_amount": discount or None,
        "vat_case": case,
        "exemption_reason": "" if all_taxed else _reason(draft, company, case, language),
        "due_in_days": next(given for given in days if given is not None),
        "skonto_percent": draft.skonto_percent or None,
        "skonto_days": draft.skonto_days or None,
        "buyer_reference": draft.buyer_reference or contact.leitweg_id,
        "deducts": deducts,
        "note": draft.note or company.standard_note,
        "language": language,
    }


def _line(
    db: Db, line: LineDraft, case: vat.VatCase, usual_rate: Decimal, gross: bool, language: Language
) -> Position:
    description, unit, price = line.description, line.unit, line.unit_price
    rate = usual_rate if line.vat_rate is None else line.vat_rate
    if price is None:
        article = articles.find(db, description)
        if article is None:
            raise BadInput("invoice.no_price", description=description)
        if case == "standard" and line.vat_rate is None and article.vat_rate is not None:
            rate = article.vat_rate
        description = f"{article.name}\n{article.description}"
        unit = unit or units.counted(article.unit, line.quantity, language)
        price = article.unit_price + (amounts.percent_of(article.unit_price, rate) if gross else 0)
    taxed = (vat.category_of(case, rate), rate)
    return amounts.position(
        description, line.quantity, unit, price, taxed, line.discount_percent, gross
    )


def _deductions(instalment: Earlier, language: Language, gross: bool) -> Iterator[Position]:
    """§ 14 (5) UStG: a final invoice takes off each instalment and the VAT on it.

    As lines, so that a program that reads only the VAT breakdown does not book that VAT twice.
    """
    for share in instalment.vat:
        description = say(
            "letter.deduction",
            number=instalment.number,
            date=instalment.issue_date,
            net=money(share.net),
            vat=money(share.vat),
        )(language)
        rate = (share.category, share.rate)
        line = amounts.position(description, Decimal(-1), "", share.net, rate)
        quoted = share.net + share.vat if gross else share.net
        marks = {"deducts": instalment.number, "quoted": -quoted, "quoted_price": abs(quoted)}
        yield line.model_copy(update=marks)


def _reason(draft: SaleDraft, company: Company, case: vat.VatCase, language: Language) -> str:
    if case in ("standard", "exempt"):
        return draft.exemption_reason or company.exemption_reason
    # The law's own words always stand; the draft can only add to them.
    required = say(f"letter.reason.{case}")(language)
    added = draft.exemption_reason
    return added if required in added else f"{required} {added}".strip()


def _earlier(db: Db, number: str) -> Earlier:
    entry = invoices.current(db, number)
    issued = invoices.snapshot(db, entry.id)
    return Earlier(
        id=entry.id,
        number=entry.number,
        issue_date=entry.issue_date,
        vat=issued.vat if issued else (),
        amount_due=issued.amount_due if issued else entry.due,
    )
