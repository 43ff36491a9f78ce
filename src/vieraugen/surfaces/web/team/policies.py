"""The page of policies."""

from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter, Request, Response

from vieraugen.core import roles
from vieraugen.core.context import Context
from vieraugen.core.records import parse
from vieraugen.core.team import people, policies, policy_removal
from vieraugen.core.team.policies import Policy
from vieraugen.errors import BadInput, Refused
from vieraugen.surfaces.web import forms
from vieraugen.surfaces.web.shell import Ctx, Posted, redirect, render
from vieraugen.surfaces.web.team.role_fields import typed_text
from vieraugen.texts import Text, join

router = APIRouter(prefix="/policies")


@router.get("")
def listing(request: Request, ctx: Ctx) -> Response:
    return _page(request, ctx, {})


@router.post("")
def add(request: Request, ctx: Ctx, posted: Posted) -> Response:
    typed = forms.Form(ctx, Policy).read(posted)
    try:
        policies.add(ctx, parse(Policy, typed))
    except (BadInput, Refused) as error:
        return _page(request, ctx, typed, error.text)
    return redirect("/policies")


@router.post("/remove")
def remove(ctx: Ctx, posted: Posted) -> Response:
    """By content, not by place: somebody else may have changed the list."""
    typed = typed_text(posted, *Policy.model_fields)
    policy = parse(Policy, {name: text for name, text in typed.items() if text})
    card = policy_removal.remove(ctx, policy)
    return redirect(f"/proposals/{card.id}" if card and ctx.may(card.area, "view") else "/policies")


def _page(
    request: Request, ctx: Context, typed: Mapping[str, Any], problem: Text | None = None
) -> Response:
    subject, *conditions = forms.Form(ctx, Policy).fields(typed)
    subject.widget, subject.required = "select", True
    subject.options = [(name, policies.subject_title(name)) for name in policies.subjects(ctx)]
    rules, active = policies.listing(ctx), [p for p in people.listing(ctx) if not p.disabled]
    short = [
        roles.area_title(area)
        for area in policies.subjects(ctx)
        if area in ctx.registry.areas and _has_policy(ctx, rules, area)
        if sum(roles.allows(person.roles, area, "approve") for person in active) < 2
    ]
    shown = {
        "rules": rules,
        "fields": [subject, *conditions],
        "short": short and join(short),
        "problem": problem,
    }
    return render(request, "team_policies.html", 422 if problem else 200, **shown)


def _has_policy(ctx: Context, rules: tuple[Policy, ...], area: str) -> bool:
    actions = [name for name in ctx.registry.actions if ctx.registry.area_of(name) == area]
    return any(rule.covers(action, area) for rule in rules for action in actions)
