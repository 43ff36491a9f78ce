"""What every page uses: the acting person's context, templates, and redirects."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Annotated

import jinja2
import sqlalchemy as sa
from fastapi import Depends, Query, Request
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.datastructures import FormData

from vieraugen.core import cards, proposals, steps
from vieraugen.core.context import Context
from vieraugen.core.preferences import HomeMarks
from vieraugen.core.roles import OFFICE, Role, role_in
from vieraugen.texts import LANGUAGES, Language, catalog, money, say, show


@dataclass(frozen=True)
class Link:
    """An entry in the navigation. `text` and `group` are keys of a `texts.toml`.

    With an `area`, it is shown only to those who hold `role` there.
    """

    text: str
    href: str
    group: str | None = None
    area: str | None = None
    role: Role = "view"


@dataclass(frozen=True)
class Site:
    """`card_panels` maps each template to its desk."""

    ctx: Context
    links: Sequence[Link]
    card_panels: Mapping[str, str]
    styles: Sequence[str]

    def seen_by(self, ctx: Context) -> "Site":
        links = [link for link in self.links if not link.area or ctx.may(link.area, link.role)]
        if not ctx.registry.visible_settings(ctx):
            links = [link for link in links if link.href != "/settings"]
        panels = {name: area for name, area in self.card_panels.items() if ctx.may(area, "view")}
        return replace(self, ctx=ctx, links=links, card_panels=panels)


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


async def _acting(request: Request) -> Context:
    ctx: Context = request.state.ctx
    return ctx


async def form_of(request: Request) -> FormData:
    # An invoice of a thousand lines has some ten thousand fields.
    return await request.form(max_fields=30_000, max_files=2_000)


Ctx = Annotated[Context, Depends(_acting)]
Posted = Annotated[FormData, Depends(form_of)]
Page = Annotated[int, Query(ge=1, le=10**6)]


def language_for(request: Request) -> Language:
    wishes = [
        request.cookies.get("language"),
        site_of(request).ctx.settings.language,
        *re.findall(r"(?:^|,)\s*([a-z]{2})", request.headers.get("accept-language", "")),
    ]
    return next((known for wish in wishes for known in LANGUAGES if known == wish), "de")


def render(request: Request, template: str, status: int = 200, **values: object) -> HTMLResponse:
    return HTMLResponse(fragment(request, template, **values), status)


def fragment(request: Request, template: str, **values: object) -> str:
    """Templates are found by name in any `templates` folder, so names must be unique.

    In them, `{{ value }}` writes a `Text`, date or decimal in the reader's language, and
    `t("key", name=…)` is `say`. `parts.html` has macros for blocks, forms and paging.
    """
    site, ctx = site_of(request), getattr(request.state, "ctx", None)
    site = site.seen_by(ctx) if ctx else site
    language = language_for(request)

    def frame() -> dict[str, object]:
        with site.ctx.store.read() as db:
            waiting = cards.proposals.c.status.in_(["open", "failed"]) & proposals.visible(site.ctx)
            count = db.scalar(sa.select(sa.func.count()).where(waiting))
            step = steps.reminder(site.ctx, db, request.url.path)
            return {"demo": HomeMarks.load(db).demo, "waiting": count, "next_step": step}

    here = [link.href for link in site.links if f"{request.url.path}/".startswith(f"{link.href}/")]
    return (
        _templates(language)
        .get_template(template)
        .render(
            request=request,
            site=site,
            ctx=ctx,
            csrf=getattr(request.state, "csrf", ""),
            frame=frame,
            desk_role=ctx and _desk_role(ctx),
            current=max(here, key=len, default="/" if request.url.path == "/" else ""),
            **values,
        )
    )


def _desk_role(ctx: Context) -> Role | None:
    """By this, the style sheet hides what a desk's page would only refuse."""
    return role_in(ctx.actor.roles, ctx.area) if ctx.area and ctx.area != OFFICE else None


def redirect(path: str) -> RedirectResponse:
    """Only to our own pages, whatever a form says."""
    return RedirectResponse(path if re.fullmatch(r"/(?![/\\])[^\s\\]*", path) else "/", 303)


def absolute(request: Request, path: str) -> str:
    return (site_of(request).ctx.settings.public_url or str(request.base_url)).rstrip("/") + path


@cache
def _templates(language: Language) -> jinja2.Environment:
    def in_language(value: object) -> object:
        return value if isinstance(value, str) else show(value, language)

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(sorted(Path(__file__).parents[2].rglob("templates"))),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=in_language,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(language=language, t=say, money=money, optional=catalog().get)
    return environment
