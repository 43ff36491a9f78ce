"""What bookkeeping adds to the invoicing desk."""

from vieraugen.core.desk import Desk
from vieraugen.desks.invoicing.books.actions import RecordPayment, ReversePayment
from vieraugen.desks.invoicing.books.analyst import analyst
from vieraugen.desks.invoicing.books.settings import DatevSettings, ReminderSettings


def add_to(desk: Desk) -> None:
    desk.actions += [RecordPayment(), ReversePayment()]
    desk.preferences += [ReminderSettings, DatevSettings]
    desk.tools.append(analyst)
