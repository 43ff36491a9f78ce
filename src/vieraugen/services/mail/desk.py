"""What all desks share of mail. The office always loads it."""

from vieraugen.core.desk import Desk
from vieraugen.core.steps import Step
from vieraugen.services.mail import trial
from vieraugen.services.mail.fetching import fetch_when_due
from vieraugen.services.mail.send import SendMail
from vieraugen.services.mail.settings import MailSettings
from vieraugen.services.mail.share import MailShare

desk = Desk(
    "mail",
    actions=[SendMail()],
    preferences=[MailSettings],
    periodic=[fetch_when_due],
    shares=[MailShare()],
    steps=[Step("mail", "settings", "/settings/mail", trial.is_set_up, trial.try_servers)],
    service=True,
)
