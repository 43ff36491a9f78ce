"""What the claims desk hands to the office."""

from vieraugen.core.desk import Desk
from vieraugen.desks.claims import demo
from vieraugen.desks.claims.actions import CreateClaim, UpdateClaim

desk = Desk("claims", actions=[CreateClaim(), UpdateClaim()], demo=demo.fill)
