"""What triage adds to the claims desk."""

import sqlalchemy as sa

from vieraugen.core.context import Context
from vieraugen.core.desk import Desk
from vieraugen.desks.claims import records
from vieraugen.desks.claims.records import Claim, claims
from vieraugen.desks.claims.triage import background, sorting
from vieraugen.desks.claims.triage.answering import AnswerMail
from vieraugen.desks.claims.triage.tools import ReadMail, TriageMail
from vieraugen.services.mail import arrivals, checks
from vieraugen.store.database import Db


def add_triage(desk: Desk) -> None:
    desk.tools += [ReadMail(), TriageMail(), AnswerMail()]
    desk.planned_only.append(sorting.AGENT)
    desk.preferences.append(background.TriageSettings)
    desk.jobs[background.JOB] = background.work
    desk.suggestions += ["triage.suggestion.read", "triage.suggestion.sort"]
    arrivals.listen(desk, background.on_arrival)
    checks.ADDRESS_BOOKS.add(_claims_of)
    claims_demo = desk.demo

    def demo(ctx: Context) -> None:
        from vieraugen.desks.claims.triage.demo import fill

        if claims_demo:
            claims_demo(ctx)
        fill(ctx)

    desk.demo = demo


def _claims_of(db: Db, address: str) -> list[Claim]:
    # The search text is folded already, which spares the database doing so for every row.
    mentioned = claims.c.search_text.contains(address.casefold(), autoescape=True)
    exactly = sa.func.lower(claims.c.claimant_email) == address.lower()
    return records.where(db, mentioned, exactly, limit=1)
