"""What contacts add to the invoicing desk."""

from vieraugen.core.desk import Desk
from vieraugen.desks.invoicing.contacts.actions import CreateContact, UpdateContact
from vieraugen.desks.invoicing.contacts.chat.lookup import FindContact
from vieraugen.desks.invoicing.contacts.chat.mailing import WriteMail
from vieraugen.desks.invoicing.contacts.chat.paying import RecordPaymentTool
from vieraugen.desks.invoicing.contacts.chat.saving import SaveContact
from vieraugen.desks.invoicing.contacts.merging import MergeContacts


def add_to(desk: Desk) -> None:
    desk.actions += [CreateContact(), UpdateContact(), MergeContacts()]
    desk.tools += [FindContact(), SaveContact(), WriteMail(), RecordPaymentTool()]
