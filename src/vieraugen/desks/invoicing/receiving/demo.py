"""Bills from two invented suppliers, written as their own programs would."""

import tomllib
from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

from vieraugen.core.context import Context
from vieraugen.desks.invoicing import amounts
from vieraugen.desks.invoicing.company import Company
from vieraugen.desks.invoicing.drafts import Format
from vieraugen.desks.invoicing.output import files, xml
from vieraugen.desks.invoicing.receiving import filing
from vieraugen.desks.invoicing.snapshot import ZERO, Buyer, Invoice, Party, Position, Seller, total
from vieraugen.services.documents import File


def fill(ctx: Context) -> None:
    data = tomllib.loads(Path(__file__).with_name("demo.toml").read_text("utf-8"))
    with ctx.store.read() as db:
        us = Buyer(id=0, **Company.load(db).model_dump(include=set(Party.model_fields)))
    for bill in data["bills"]:
        supplier = data["suppliers"][bill["supplier"]]
        seller = Seller(**supplier | {"iban": bill.get("iban", supplier["iban"])})
        day = ctx.today() - timedelta(bill["days_ago"])
        file = bill_from(seller, us, bill["number"], day, bill["lines"], bill["format"])
        filing.receive(ctx, file.name, file.content)


def bill_from(
    seller: Seller, us: Buyer, number: str, day: date, lines: Sequence[Sequence[str]], form: Format
) -> File:
    positions = [_position(*line) for line in lines]
    shares = amounts.vat_breakdown(positions, ZERO, False)
    invoice = Invoice(
        kind="invoice",
        seller=seller,
        buyer=us,
        lines=tuple(positions),
        vat=tuple(shares),
        total_net=total(share.net for share in shares),
        total_vat=total(share.vat for share in shares),
        total_gross=amounts.gross_of(shares),
        rounding=ZERO,
        amount_due=amounts.gross_of(shares),
        due_in_days=30,
        buyer_reference="Einkauf",
        format=form,
    )
    issued = invoice.issued(number, day)
    return files.make(issued, xml.write(issued), None)[0]


def _position(description: str, quantity: str, unit: str, price: str) -> Position:
    rate: amounts.Rate = ("S", Decimal(19))
    return amounts.position(description, Decimal(quantity), unit, Decimal(price), rate)
