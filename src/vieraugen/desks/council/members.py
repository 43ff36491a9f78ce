"""Who sits on the office's council."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated

from pydantic import Field, field_validator

from vieraugen.core.context import Context
from vieraugen.core.preferences import Preferences
from vieraugen.core.records import Line, Record
from vieraugen.core.usage import Metered
from vieraugen.council import Agent
from vieraugen.models import Model, connect
from vieraugen.texts import Language, say

AGENT = "council_agent"
_DEFAULT_SEATS = ("risk", "cost", "clients")
_REASON_LENGTH = 240


class Member(Record):
    """Without a model of its own, a member uses the office's."""

    name: Line = ""
    member_role: Line = ""
    member_model: Line = ""
    member_weight: Annotated[Decimal, Field(gt=0, le=1000)] = Decimal(1)

    @field_validator("member_model")
    @classmethod
    def _known(cls, name: str) -> str:
        if name and not name.startswith("local:"):
            connect(name)
        return name


class Seats(Preferences):
    key = "council"
    council_members: Annotated[tuple[Member, ...], Field(max_length=25)] = ()


def default_members(language: Language) -> list[Member]:
    return [
        Member(
            name=say(f"council.seat.{seat}")(language),
            member_role=say(f"council.role.{seat}")(language),
        )
        for seat in _DEFAULT_SEATS
    ]


def seated(ctx: Context, members: Sequence[Member] = (), *, in_run: bool = False) -> list[Agent]:
    """The given members, or else those of the settings page, or else three points of view."""

    def model_of(member: Member) -> Model:
        name = member.member_model
        model = ctx.models.named(name) if name else ctx.models.for_agent(AGENT)
        return model if in_run else Metered(ctx, AGENT, model)  # a run counts its own calls

    with ctx.store.read() as db:
        members = members or Seats.load(db).council_members or default_members(ctx.language)
    return [
        Agent(
            model_of(m),
            name=m.name,
            role=m.member_role,
            weight=float(m.member_weight),
            temperature=ctx.models.temperature(AGENT),
            reason_length=_REASON_LENGTH,
        )
        for m in members
    ]
