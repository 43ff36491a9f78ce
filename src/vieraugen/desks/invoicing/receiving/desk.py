"""What received bills add to the invoicing desk."""

from vieraugen.core.desk import Desk
from vieraugen.desks.invoicing.receiving import filing, mailed
from vieraugen.desks.invoicing.receiving.action import RecordBill
from vieraugen.services.mail import arrivals


def add_to(desk: Desk) -> None:
    desk.actions.append(RecordBill())
    desk.preferences.append(mailed.Receiving)
    desk.jobs[filing.READ_TEXT] = filing.read_text
    arrivals.listen(desk, mailed.take_from_mail)
