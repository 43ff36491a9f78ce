"""What the claims desk hands to the office."""

from vieraugen.core.desk import Desk
from vieraugen.desks.claims import demo
from vieraugen.desks.claims.actions import CreateClaim, UpdateClaim
from vieraugen.desks.claims.dataset import claims_query
from vieraugen.desks.claims.imports.odata import ClaimsService
from vieraugen.desks.claims.triage.desk import add_triage

desk = Desk(
    "claims",
    tools=[claims_query],
    actions=[CreateClaim(), UpdateClaim()],
    preferences=[ClaimsService],
    demo=demo.fill,
)
add_triage(desk)
