"""What all desks share of data protection. The office always loads it."""

from vieraugen.core.desk import Desk
from vieraugen.services.privacy.erasure import ErasePerson
from vieraugen.services.privacy.files import LooseFiles
from vieraugen.services.privacy.office_share import (
    ApiAnswers,
    Cards,
    Conversations,
    SettingsShare,
    Users,
)
from vieraugen.services.privacy.retention import Retention

desk = Desk(
    "privacy",
    service=True,
    actions=[ErasePerson()],
    preferences=[Retention],
    shares=[Users(), SettingsShare(), LooseFiles(), Conversations(), Cards(), ApiAnswers()],
)
