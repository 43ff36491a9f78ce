"""The players' view. They have no login: the token in their link opens one team's messages."""

import secrets
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, Response

from vieraugen.core import actors
from vieraugen.core.context import Context
from vieraugen.core.records import parse
from vieraugen.desks.exercises.play import conduct, records
from vieraugen.desks.exercises.play.console import shown_of
from vieraugen.desks.exercises.play.records import EVERYONE, Note, Person, Play
from vieraugen.errors import BadInput, Refused
from vieraugen.surfaces.web.shell import redirect, render, site_of
from vieraugen.texts import Text

public = APIRouter(prefix="/join/{token}")
# Tells one player from another. Being SameSite, it also keeps other sites' forms out.
_COOKIE = "vieraugen_player"
_COOKIE_SECONDS = 30 * 86400


@dataclass(frozen=True)
class Seat:
    """Players act on the authority of the facilitator who gave them the link."""

    ctx: Context
    play: Play
    team: str
    path: str
    browser: str

    @property
    def name(self) -> str | None:
        here = (a for a in self.play.attendees if (a.team, a.browser) == (self.team, self.browser))
        return next((attendee.name for attendee in here if self.browser), None)


def _seat(request: Request, token: str) -> Seat:
    ctx = site_of(request).ctx
    with ctx.store.read() as db:
        play_id, team = records.seat_of(db, token)
        play = records.load(db, play_id, ctx.now())
        facilitator = actors.find_user(db, play.facilitator_id)
    cookie = request.cookies.get(_COOKIE, "")[:64]
    browser = cookie if cookie.isalnum() else ""
    return Seat(ctx.acting(facilitator), play, team, f"/join/{token}", browser)


Seated = Annotated[Seat, Depends(_seat)]


async def _typed(request: Request, seat: Seated) -> dict[str, str]:
    """Read only once the link has proved good, and without files."""
    if not seat.browser:
        raise HTTPException(403)
    form = await request.form(max_files=0, max_fields=5)
    return {name: str(value) for name, value in form.items()}


Typed = Annotated[dict[str, str], Depends(_typed)]


def _render(
    request: Request,
    seat: Seat,
    template: str,
    typed: dict[str, str],
    problem: Text | None = None,
) -> Response:
    decisions = [d for d in seat.play.decisions if seat.team in (EVERYONE, d.team)]
    return render(
        request,
        template,
        422 if problem else 200,
        **shown_of(seat.play),
        seat=seat,
        messages=seat.play.sent(seat.team)[::-1],
        decisions=decisions,
        typed=typed,
        problem=problem,
    )


@public.get("")
def view(request: Request, seat: Seated, inject: str = "") -> Response:
    response = _render(request, seat, "play_player.html", {"inject_id": inject})
    if not seat.browser:
        response.set_cookie(
            _COOKIE, secrets.token_hex(16), _COOKIE_SECONDS, path="/join", httponly=True
        )
    return response


@public.get("/live")
def live(request: Request, seat: Seated) -> Response:
    return _render(request, seat, "play_messages.html", {})


@public.post("")
def post(request: Request, seat: Seated, typed: Typed) -> Response:
    """First a player's name, and from then on decisions. What is refused stays in the form."""
    try:
        if "name" in typed:
            conduct.attend(seat.ctx, seat.play.id, seat.team, parse(Person, typed), seat.browser)
        elif seat.name:
            conduct.decide(seat.ctx, seat.play.id, seat.team, parse(Note, typed), seat.name)
        else:
            raise Refused("play.name_first")
    except (BadInput, Refused) as error:
        return _render(request, seat, "play_player.html", typed, error.text)
    return redirect(seat.path)
