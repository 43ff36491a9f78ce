"""Who may do what. A person holds one role in each area: a desk's name, or `office`."""

from collections.abc import Iterable, Mapping
from typing import Literal

from vieraugen.errors import BadInput
from vieraugen.texts import Text, join, label, say

Role = Literal["view", "propose", "approve", "administer"]
Roles = Mapping[str, Role]
# Each includes those before it.
ROLES: tuple[Role, ...] = ("view", "propose", "approve", "administer")

OFFICE = "office"
# Stands for every area, also that of a desk which is added later.
ALL = "all"
EVERY_ROLE: Roles = {ALL: "administer"}
# Nobody is given a role in a shared service: a role in one of the desks that use it counts.
SHARED = {"mail": ("invoicing", "claims")}


def role_in(held: Roles, area: str) -> Role | None:
    found = [held[name] for name in (ALL, *SHARED.get(area, [area])) if name in held]
    return max(found, key=ROLES.index, default=None)


def allows(held: Roles, area: str, role: Role) -> bool:
    own = role_in(held, area)
    return own is not None and ROLES.index(own) >= ROLES.index(role)


def narrowed(held: Roles, scopes: Roles) -> Roles:
    """In each area, the lesser of the two roles."""
    pairs = {area: (role_in(held, area), role_in(scopes, area)) for area in (*held, *scopes)}
    return {area: min(a, b, key=ROLES.index) for area, (a, b) in pairs.items() if a and b}


def checked(given: Mapping[str, str], areas: Iterable[str]) -> Roles:
    """Roles as a person typed them. An empty role, or `none`, means no role in that area."""
    known, found = [*areas, ALL], {}
    for area, name in given.items():
        role = next((role for role in ROLES if role == name), None)
        if area not in known:
            raise BadInput("roles.unknown_area", area=area, known=", ".join(known))
        if role:
            found[area] = role
        elif name not in ("", "none"):
            raise BadInput("roles.unknown_role", role=name, known=", ".join(ROLES))
    return found


def area_title(area: str) -> Text:
    return label(f"area.{area}", area)


def described(held: Roles) -> Text:
    named = (join([area_title(area), say(f"role.{role}")], ": ") for area, role in held.items())
    return join(named) if held else say("role.none")
