"""What the council desk hands to the office."""

from vieraugen.core.desk import Desk
from vieraugen.desks.council import demo
from vieraugen.desks.council.members import Seats
from vieraugen.desks.council.share import SHARES
from vieraugen.desks.council.tool import AskCouncil

desk = Desk(
    "council",
    tools=[AskCouncil()],
    preferences=[Seats],
    shares=list(SHARES),
    demo=demo.fill,
    suggestions=["council.suggestion"],
)
