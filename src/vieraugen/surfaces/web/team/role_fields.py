"""Reads the `role_fields` macro's selects: a person's roles, or a token's scopes."""

from starlette.datastructures import FormData

from vieraugen.core import roles
from vieraugen.core.context import Context
from vieraugen.core.roles import Roles


def chosen_roles(ctx: Context, posted: FormData, before: Roles | None = None) -> Roles:
    """A role in a desk that is switched off has no field, and stays as it was."""
    areas = [roles.ALL, *ctx.registry.areas]
    unseen = {area: role for area, role in (before or {}).items() if area not in areas}
    typed = {area: str(posted.get(f"role.{area}", "")) for area in areas}
    return {**unseen, **roles.checked(typed, ctx.registry.areas)}


def typed_text(posted: FormData, *names: str) -> dict[str, str]:
    return {name: str(posted.get(name, "")) for name in names}
