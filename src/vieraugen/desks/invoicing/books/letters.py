"""What the mails to a contact have in common."""

from vieraugen.desks.invoicing import invoices
from vieraugen.desks.invoicing.company import Company
from vieraugen.services.contacts import Contact
from vieraugen.store.database import Db
from vieraugen.texts import Language, say


def framed(company: Company, contact: Contact | None, text: str, language: Language) -> str:
    """Between a greeting and the firm's signature."""
    person = contact and (contact.name if contact.kind == "person" else contact.contact_person)
    greeting = say("letter.greeting_person" if person else "letter.greeting", name=person)
    signature = [say("letter.regards")(language), company.contact_person, company.name]
    return "\n\n".join([greeting(language), text, "\n".join(filter(None, signature))])


def current_files(db: Db, first_id: int) -> list[int]:
    """The invoice as it stands: its last correction, if it has one."""
    corrections = [e.id for e in invoices.chain(db, first_id) if e.kind == "correction"]
    return invoices.files(db, max(corrections, default=first_id))
