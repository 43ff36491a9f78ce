"""Importing an address book: all of it or none, and twice changes nothing."""

import gc
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from vieraugen.core import audit
from vieraugen.core.context import Context
from vieraugen.core.records import field_label
from vieraugen.core.team import policies
from vieraugen.desks.invoicing.contacts import checks, duplicates, spreadsheets, vcards
from vieraugen.desks.invoicing.contacts.entries import Entry
from vieraugen.desks.invoicing.uploads import FileGiven, read_upload
from vieraugen.errors import BadInput
from vieraugen.services import contacts, tables
from vieraugen.services.contacts import ContactDetails
from vieraugen.services.contacts.names import Name
from vieraugen.texts import Text, join, say

_MOST_NOTES = 50
# Records of one name that an entry is compared with; keeps a file of namesakes linear.
_NAMESAKES = 200


@dataclass(frozen=True)
class ContactsImported:
    """`ids` are those of all contacts that the file names, known ones too."""

    ids: frozenset[int]
    added: int
    updated: int
    unchanged: int
    notes: tuple[Text, ...]

    @property
    def text(self) -> Text:
        return say("contact.imported", **vars(self))


@dataclass(slots=True)
class _Slot:
    """A contact as the import leaves it. Without `id` it is new."""

    details: ContactDetails
    id: int | None = None
    changed: bool = False
    in_file: bool = False


@dataclass
class _Book:
    overwrite: bool
    slots: list[_Slot] = field(default_factory=list)
    by_name: dict[str, list[_Slot]] = field(default_factory=lambda: defaultdict(list))
    accounts: dict[int, _Slot] = field(default_factory=dict)
    notes: list[Text] = field(default_factory=list)
    unchanged: int = 0

    def keep(self, slot: _Slot, name_key: str) -> None:
        self.slots.append(slot)
        self.by_name[name_key].append(slot)
        if slot.details.debtor_account:
            self.accounts[slot.details.debtor_account] = slot

    def take(self, entry: Entry) -> None:
        name_key = Name.read(entry.details.name).key
        namesakes = self.by_name[name_key]
        same = (s for s in namesakes[-_NAMESAKES:] if duplicates.is_same(entry.details, s.details))
        slot = next(same, None)
        details = self._with_free_account(entry, slot)
        if slot:
            self._merge(entry, details, slot)
            return
        if namesakes:
            self._note(entry, say("contact.namesake", name=details.name))
        self.keep(_Slot(details, in_file=True), name_key)

    def _with_free_account(self, entry: Entry, slot: _Slot | None) -> ContactDetails:
        account = entry.details.debtor_account
        holder = self.accounts.get(account or 0, slot)
        if holder is None or holder is slot:
            return entry.details
        self._note(entry, say("contact.account_taken", account=account, other=holder.details.name))
        return entry.details.model_copy(update={"debtor_account": None})

    def _merge(self, entry: Entry, details: ContactDetails, slot: _Slot) -> None:
        known, slot.in_file = slot.details, True
        stated = details.model_dump(exclude_unset=True, exclude_none=True, exclude={"name"})
        new = {name: value for name, value in stated.items() if getattr(known, name) != value}
        contested = [name for name in new if getattr(known, name) not in ("", None)]
        if contested and not self.overwrite:
            fields = join(map(field_label, contested))
            self._note(entry, say("contact.differs", name=known.name, fields=fields))
            new = {name: value for name, value in new.items() if name not in contested}
        if new:
            slot.details, slot.changed = known.model_copy(update=new), True
            self.accounts[slot.details.debtor_account or -1] = slot
        else:
            self.unchanged += 1

    def _note(self, entry: Entry, text: Text) -> None:
        self.notes.append(join([entry.place(), text], ": "))


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """The collector would walk all entries again and again, and find nothing to free."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_without_cycle_collection()
def import_contacts(
    ctx: Context,
    file: FileGiven,
    mapping: Mapping[str, str] | None = None,
    *,
    overwrite: bool = False,
    sheet: str | None = None,
) -> ContactsImported:
    """A known contact gains the details that it lacked; with `overwrite`, the file's win."""
    policies.guard_import(ctx, "contact.create", "contact.update")
    upload = read_upload(file)
    entries, notes = _read(upload, mapping, sheet)
    if not entries:
        raise BadInput("contact.none_in_file", file=upload.name)
    for entry in entries:
        notes += (join([entry.place(), f.text], ": ") for f in checks.well_formed(entry.details))
    book = _Book(overwrite)
    with ctx.store.write() as db:
        for contact in contacts.listing(db):
            book.keep(_Slot(contact, contact.id), Name.read(contact.name).key)
        for entry in entries:
            book.take(entry)
        updated = {slot.id: slot.details for slot in book.slots if slot.id and slot.changed}
        for contact_id, details in updated.items():
            before = contacts.load(db, contact_id)
            contacts.update(db, contact_id, details)
            subject = f"contact {contact_id}"
            audit.record(ctx, db, "contact.updated", subject, before=before, after=details)
        added = contacts.add_all(db, [slot.details for slot in book.slots if not slot.id])
        named = frozenset([*added, *(slot.id for slot in book.slots if slot.id and slot.in_file)])
        audit.record(ctx, db, "contacts.imported", "contacts", file=upload.name, added=added)
    notes += book.notes
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [say("contact.more_notes", count=len(notes) - _MOST_NOTES)]
    return ContactsImported(named, len(added), len(updated), book.unchanged, tuple(notes))


def _read(
    upload: tables.Upload, mapping: Mapping[str, str] | None, sheet: str | None
) -> tuple[list[Entry], list[Text]]:
    named_so = upload.name.lower().endswith((".vcf", ".vcard"))
    if named_so or b"BEGIN:VCARD" in upload.content[:40].upper():
        return list(vcards.entries(upload)), []
    table = tables.read(upload, spreadsheets.FIELDS, mapping, sheet=sheet)
    return list(spreadsheets.entries(table)), table.notes
