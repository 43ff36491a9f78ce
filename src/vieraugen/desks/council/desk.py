"""What the council desk hands to the office."""

from pathlib import Path

from vieraugen.core.desk import Desk
from vieraugen.core.steps import Step, has_rows
from vieraugen.desks.council import demo, polls
from vieraugen.desks.council.members import Seats
from vieraugen.desks.council.share import SHARES
from vieraugen.desks.council.tool import AskCouncil

desk = Desk(
    "council",
    tools=[AskCouncil()],
    preferences=[Seats],
    shares=list(SHARES),
    demo=demo.fill,
    steps=[Step("council", "optional", "/council", has_rows(polls.polls))],
    suggestions=["council.suggestion"],
    phrasings=Path(__file__).with_name("phrasings.toml"),
)
