"""What contacts add to the invoicing desk."""

from vieraugen.core.desk import Desk
from vieraugen.desks.invoicing.contacts.actions import CreateContact, UpdateContact
from vieraugen.desks.invoicing.contacts.chat.lookup import FindContact
from vieraugen.desks.invoicing.contacts.chat.mailing import WriteMail
from vieraugen.desks.invoicing.contacts.chat.paying import RecordPaymentTool
from vieraugen.desks.invoicing.contacts.chat.saving import SaveContact


def add_to(desk: Desk) -> None:
    desk.actions += [CreateContact(), UpdateContact()]
    desk.tools += [FindContact(), SaveContact(), WriteMail(), RecordPaymentTool()]
