"""Which invoices a transfer pays. The result is only ever a proposal."""

from collections import defaultdict
from dataclasses import dataclass, replace
from decimal import Decimal

import sqlalchemy as sa

from vieraugen.core import cards
from vieraugen.core.findings import Finding
from vieraugen.desks.invoicing.books import open_items, payments, references
from vieraugen.desks.invoicing.books.bank.lines import BankLine, bank_lines
from vieraugen.desks.invoicing.books.open_items import OpenItem
from vieraugen.desks.invoicing.invoices import invoices
from vieraugen.services import contacts
from vieraugen.store.database import Db


@dataclass(frozen=True)
class Share:
    """One invoice's part of a transfer. `doubt` says why a person should look twice."""

    number: str
    amount: Decimal
    doubt: Finding | None = None


class Matcher:
    """Remembers what it has assigned, so that two transfers do not settle one invoice."""

    def __init__(self, db: Db) -> None:
        self._db = db
        self._items = {item.number: item for item in open_items.listing(db) if item.open > 0}
        self._by_contact: dict[int, list[str]] = defaultdict(list)
        for item in self._items.values():
            self._by_contact[item.contact_id].append(item.number)
        first = invoices.alias()
        chained = sa.select(invoices.c.number, first.c.number).join(
            first, first.c.id == sa.func.coalesce(invoices.c.original_id, invoices.c.id)
        )
        self._first_of = {number: first for number, first in db.execute(chained)}  # noqa: C416
        self._numbers = references.Numbers(self._first_of)
        for card in cards.open_for(db, "payment.record"):
            if card.payload["bank_line"]:
                self._take(card.payload["invoice"], Decimal(card.payload["amount"]))

    def shares(self, line: BankLine) -> list[Share]:
        payer = self._payer(line)
        written = self._numbers.named_in(line.purpose)
        named = dict.fromkeys(
            self._first_of[number]
            for number in written
            if references.is_telling(number) or self._is_likely(number, line, payer)
        )
        # A transfer that names only settled invoices was paid twice, and fits no other one.
        shares = self._by_number(line, list(named), payer) if named else self._guessed(line, payer)
        for share in shares:
            self._take(share.number, share.amount)
        return shares

    def _by_number(self, line: BankLine, named: list[str], payer: int | None) -> list[Share]:
        items = [self._items[number] for number in named if number in self._items]
        exact = [item for item in items if self._settles(item, line)]
        shares, left = [], line.amount
        for item in exact[:1] or items:
            amount = left if exact or item is items[-1] else min(left, item.open)
            if amount > 0:
                doubt = None
                if payer not in (None, item.contact_id):
                    doubt = Finding.warning("bank-other-payer", "invoice", payer=line.payer)
                elif len(named) > 1 and line.amount != sum(i.open for i in items):
                    doubt = Finding.warning("bank-split", "invoice", numbers=", ".join(named))
                shares.append(Share(item.number, amount, doubt))
            left -= amount
        return shares

    def _guessed(self, line: BankLine, payer: int | None) -> list[Share]:
        theirs = [
            item
            for number in self._by_contact.get(payer or 0, [])
            if (item := self._items.get(number)) and item.issue_date <= line.booked_on
        ]
        doubt = Finding.warning("bank-guessed", "invoice")
        if oldest := next((item for item in theirs if self._settles(item, line)), None):
            return [Share(oldest.number, line.amount, doubt)]
        if sum(item.open for item in theirs) == line.amount:
            return [Share(item.number, item.open, doubt) for item in theirs]
        return []

    def _is_likely(self, number: str, line: BankLine, payer: int | None) -> bool:
        item = self._items.get(self._first_of[number])
        return item is not None and (item.contact_id == payer or item.open == line.amount)

    def _settles(self, item: OpenItem, line: BankLine) -> bool:
        if line.amount == item.open:
            return True
        return bool(payments.skonto_taken(self._db, item, line.amount, line.booked_on))

    def _payer(self, line: BankLine) -> int | None:
        """By name, or else whoever alone has paid from this account before."""
        if named := contacts.match(self._db, line.payer).contact:
            return named.id
        if not line.iban:
            return None
        earlier = (
            sa.select(contacts.current_id(invoices.c.contact_id))
            .join_from(
                bank_lines, payments.payments, payments.payments.c.bank_line == bank_lines.c.id
            )
            .join(invoices, invoices.c.id == payments.payments.c.invoice_id)
            .where(bank_lines.c.iban == line.iban)
        )
        known = self._db.scalars(earlier.distinct().limit(2)).all()
        return known[0] if len(known) == 1 else None

    def _take(self, number: str, amount: Decimal) -> None:
        item = self._items.pop(number, None)
        if item and amount < item.open:
            self._items[number] = replace(item, open=item.open - amount)
