"""What earlier bills say about a new one: that it came before, or names another account."""

from collections.abc import Iterator

import sqlalchemy as sa
from stdnum import iban

from vieraugen.core.findings import Finding
from vieraugen.desks.invoicing.receiving import bills
from vieraugen.desks.invoicing.receiving.bills import Figures
from vieraugen.store.database import Db
from vieraugen.texts import join

_BILLS, _THIS = bills.bills.c, bills.bills.alias().c


def flags(db: Db, bill_id: int, figures: Figures) -> list[Finding]:
    return [*duplicates(db, bill_id, figures), *changed_accounts(db, bill_id, figures)]


def duplicates(db: Db, bill_id: int, figures: Figures) -> Iterator[Finding]:
    alike: list[sa.ColumnElement[bool]] = [sa.false()]
    if figures.number_key:
        alike.append(_BILLS.number_key == figures.number_key)
    if figures.issue_date and figures.total_gross:
        same_day = _BILLS.issue_date == figures.issue_date
        alike.append(same_day & (_BILLS.total_gross == figures.total_gross))
    others = bills.newest(
        db,
        _same_supplier(bill_id, figures),
        sa.or_(*alike),
        _BILLS.is_credit == figures.is_credit,
        bills.status != "rejected",
        limit=3,
    )
    for other in others:
        same_number = figures.number_key and other.figures.number_key == figures.number_key
        rule = "bill-duplicate" if same_number else "bill-same-amount"
        yield Finding.warning(rule, "number", id=other.id, title=other.title, at=other.received_at)


def changed_accounts(db: Db, bill_id: int, figures: Figures) -> Iterator[Finding]:
    """Only recorded bills count, so sending a false account twice does not make it known."""
    query = sa.select(_BILLS.ibans).distinct()
    query = query.where(_same_supplier(bill_id, figures), _BILLS.recorded_at.is_not(None))
    known = {account for accounts in db.scalars(query) for account in accounts.split()}
    before = join(map(iban.format, sorted(known)))
    for account in figures.ibans:
        if known and account not in known:
            yield Finding.warning("bill-new-iban", "ibans", new=iban.format(account), known=before)


def _same_supplier(bill_id: int, figures: Figures) -> sa.ColumnElement[bool]:
    by_name = _BILLS.supplier_key == figures.supplier_key if figures.supplier_key else sa.false()
    by_vat_id = _BILLS.vat_id == figures.vat_id if figures.vat_id else sa.false()
    # Once a bill is recorded, what arrives after it no longer casts doubt on it.
    is_open = sa.exists().where(_THIS.id == bill_id, _THIS.recorded_at.is_(None))
    is_other = (_BILLS.id < bill_id) | ((_BILLS.id > bill_id) & is_open)
    return is_other & (by_name | by_vat_id)
