"""Contacts in the database. Callers see to it that a change is a person's act, and on record."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import sqlalchemy as sa

from vieraugen.errors import NotFound
from vieraugen.services.contacts.names import Name, words_of
from vieraugen.services.contacts.records import Contact, ContactDetails
from vieraugen.store.bulk import insert_all
from vieraugen.store.columns import has_id, id_column, metadata
from vieraugen.store.database import Db

# DATEV's debtor accounts, where ledger accounts have four digits.
FIRST_DEBTOR, LAST_DEBTOR = 10_000, 69_999
_ACCOUNT = re.compile("[1-6][0-9]{4}")

contacts = sa.Table(
    "contacts",
    metadata,
    id_column(),
    sa.Column("name", sa.String, nullable=False),
    sa.Column("kind", sa.String, nullable=False),
    sa.Column("contact_person", sa.String, nullable=False),
    sa.Column("email", sa.String, nullable=False),
    sa.Column("phone", sa.String, nullable=False),
    sa.Column("street", sa.String, nullable=False),
    sa.Column("postcode", sa.String, nullable=False),
    sa.Column("city", sa.String, nullable=False),
    sa.Column("country", sa.String, nullable=False),
    sa.Column("vat_id", sa.String, nullable=False, index=True),
    sa.Column("leitweg_id", sa.String, nullable=False),
    sa.Column("customer_number", sa.String, nullable=False, index=True),
    sa.Column("payment_days", sa.Integer),
    sa.Column("language", sa.String, nullable=False),
    sa.Column("debtor_account", sa.Integer, index=True),
    sa.Column("notes", sa.Text, nullable=False),
    sa.Column("name_key", sa.String, nullable=False, index=True),
    sa.Column("email_key", sa.String, nullable=False, index=True),
    # A merged contact's row stays for the documents that name it, with the debtor account that
    # they were booked to. Its other details follow the contact that it went into.
    sa.Column("merged_into", sa.Integer, index=True),
)
contact_words = sa.Table(
    "contact_words",
    metadata,
    sa.Column("word", sa.String, primary_key=True),
    sa.Column("contact_id", sa.ForeignKey("contacts.id"), primary_key=True, index=True),
    # False for the words of the contact person, the town and the like, which only a search uses.
    sa.Column("in_name", sa.Boolean, nullable=False),
)


IS_CURRENT = contacts.c.merged_into.is_(None)
_former = contacts.alias("former")


def add(db: Db, details: ContactDetails) -> int:
    return add_all(db, [details])[0]


def add_all(db: Db, several: Sequence[ContactDetails]) -> list[int]:
    if not several:
        return []
    names = [Name.read(details.name) for details in several]
    rows = list(map(_row, several, names))
    _open_accounts(db, rows)
    # Asked to return the ids in order, SQLite would insert the rows one by one.
    last_id = db.scalar(sa.select(sa.func.max(contacts.c.id))) or 0
    insert_all(db, contacts, list(rows[0]), [tuple(row.values()) for row in rows])
    ids = list(db.scalars(sa.select(contacts.c.id).where(contacts.c.id > last_id).order_by("id")))
    _index(db, zip(ids, several, names, strict=True))
    return ids


def _open_accounts(db: Db, rows: Sequence[dict[str, Any]]) -> None:
    """Gives a debtor account to each row that has none, while there are any.

    Many programs use the customer number as the account, and the tax adviser knows it as that.
    """
    account = contacts.c.debtor_account
    taken = {FIRST_DEBTOR, *db.scalars(sa.select(account).where(account <= LAST_DEBTOR))}
    taken |= {row["debtor_account"] for row in rows if row["debtor_account"]}
    for row in rows:
        number = row["customer_number"]
        if not row["debtor_account"] and _ACCOUNT.fullmatch(number) and int(number) not in taken:
            row["debtor_account"] = int(number)
            taken.add(int(number))
    after_highest = max(number for number in taken if number <= LAST_DEBTOR) + 1
    in_order = chain(range(after_highest, LAST_DEBTOR + 1), range(FIRST_DEBTOR, after_highest))
    free = (number for number in in_order if number not in taken)
    for row in rows:
        row["debtor_account"] = row["debtor_account"] or next(free, None)


def update(db: Db, contact_id: int, details: ContactDetails) -> None:
    ids, name = ids_of(db, contact_id), Name.read(details.name)
    row = _row(details, name)
    account = row.pop("debtor_account")
    db.execute(contacts.update().where(contacts.c.id.in_(ids)).values(row))
    db.execute(contacts.update().filter_by(id=contact_id).values(debtor_account=account))
    db.execute(contact_words.delete().where(contact_words.c.contact_id.in_(ids)))
    _index(db, [(each, details, name) for each in ids])


def merge(db: Db, removed_id: int, into: Contact) -> None:
    merged = contacts.c.id.in_(ids_of(db, removed_id))
    db.execute(contacts.update().where(merged).values(merged_into=into.id))
    update(db, into.id, into.details)


def ids_of(db: Db, contact_id: int) -> list[int]:
    """All ids by which documents name this contact: its own, and those merged into it."""
    return [contact_id, *db.scalars(sa.select(contacts.c.id).filter_by(merged_into=contact_id))]


def current_id(named: sa.ColumnElement[int]) -> sa.Label[int]:
    """For a document's `contact_id`: the contact that it stands for today."""
    successor = sa.select(_former.c.merged_into).where(_former.c.id == named).scalar_subquery()
    return sa.func.coalesce(successor, named).label("contact_id")


def load(db: Db, contact_id: int) -> Contact:
    """A merged contact's id gives the one that it went into."""
    row = db.execute(contacts.select().where(has_id(contacts, contact_id))).first()
    if row is None:
        raise NotFound("contact.unknown_id", id=contact_id)
    return load(db, row.merged_into) if row.merged_into else _contact(row)


def by_email(db: Db, address: str) -> list[Contact]:
    """Several contacts can share an address."""
    key = address.strip().lower()
    return where(db, contacts.c.email_key == key) if key else []


def listing(db: Db, search: str = "", limit: int | None = None, offset: int = 0) -> list[Contact]:
    """By name. Each word of `search` begins a word of the name, person, town, address or number."""
    return by_name(db, *searched(search), limit=limit, offset=offset)


def by_name(
    db: Db, *wanted: sa.ColumnElement[bool], limit: int | None = None, offset: int = 0
) -> list[Contact]:
    query = contacts.select().where(IS_CURRENT, *wanted).order_by(*contacts.c["name_key", "id"])
    return [_contact(row) for row in db.execute(query.limit(limit).offset(offset))]


def count(db: Db) -> int:
    return db.execute(sa.select(sa.func.count()).where(IS_CURRENT)).scalar_one()


def where(db: Db, *conditions: sa.ColumnElement[bool], limit: int | None = None) -> list[Contact]:
    return merged_too(db, IS_CURRENT, *conditions, limit=limit)


def merged_too(db: Db, *wanted: sa.ColumnElement[bool], limit: int | None = None) -> list[Contact]:
    """For what concerns debtor accounts."""
    query = contacts.select().where(*wanted).order_by(contacts.c.id).limit(limit)
    return [_contact(row) for row in db.execute(query)]


def begins_with(prefix: str) -> sa.ColumnElement[bool]:
    """The range lets either database use its index, which LIKE alone does not."""
    word = contact_words.c.word
    if not prefix.isascii():  # other scripts sort after "z"
        return word.startswith(prefix)
    return sa.and_(word >= prefix, word <= prefix + "zzzz", word.startswith(prefix))


def searched(search: str) -> list[sa.ColumnElement[bool]]:
    name = Name.read(search)
    having = (sa.select(contact_words.c.contact_id).where(begins_with(w)) for w in name.words[:10])
    return [contacts.c.id.in_(query) for query in having]


def row_of(details: ContactDetails) -> dict[str, Any]:
    return _row(details, Name.read(details.name))


def _row(details: ContactDetails, name: Name) -> dict[str, Any]:
    keys = {"name_key": name.key, "email_key": details.email.lower()}
    return details.model_dump(exclude={"id"}) | keys


def _index(db: Db, saved: Iterable[tuple[int, ContactDetails, Name]]) -> None:
    rows = []
    for contact_id, details, name in saved:
        others = [details.contact_person, details.city, details.email, details.customer_number]
        words = dict.fromkeys(words_of(" ".join(others)), False)
        words |= dict.fromkeys(name.words, True)
        rows += [(word, contact_id, in_name) for word, in_name in words.items()]
    insert_all(db, contact_words, ["word", "contact_id", "in_name"], rows)


def _contact(row: sa.Row[Any]) -> Contact:
    return Contact.model_construct(**row._asdict())
