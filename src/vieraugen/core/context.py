"""What every call carries: the open office, and who is acting."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import TYPE_CHECKING

from vieraugen.core import actors, roles
from vieraugen.core.actors import Actor
from vieraugen.core.model_choice import Models
from vieraugen.core.roles import Role
from vieraugen.errors import Forbidden, Refused
from vieraugen.settings import Settings
from vieraugen.store.database import Db, Store
from vieraugen.store.jobs import Jobs
from vieraugen.store.leases import Leases
from vieraugen.texts import Language, say

if TYPE_CHECKING:
    from vieraugen.core.desk import Registry


@dataclass(frozen=True)
class Context:
    """`area` is the desk whose page, command, tool or job is running. Files are stored for it."""

    settings: Settings
    store: Store
    leases: Leases
    jobs: Jobs
    models: Models
    registry: "Registry"
    now: Callable[[], datetime]
    actor: Actor
    language: Language
    area: str | None = None

    def today(self) -> date:
        return self.now().date()

    def acting(self, actor: Actor) -> "Context":
        return replace(self, actor=actor)

    def speaking(self, language: Language) -> "Context":
        return replace(self, language=language)

    def within(self, area: str) -> "Context":
        return replace(self, area=area)

    def unrestricted(self) -> "Context":
        """For the rest of work that was allowed when it began. It stays in the person's name."""
        return self.acting(replace(self.actor, roles=roles.EVERY_ROLE, proof=None))

    def confirmed(self, db: Db) -> "Context":
        """With the actor's roles as they are now."""
        return self.acting(actors.confirmed(db, self.actor, self.now()))

    def may(self, area: str, role: Role) -> bool:
        return roles.allows(self.actor.roles, area, role)

    def require(self, area: str, role: Role) -> None:
        if not self.may(area, role):
            raise Forbidden(
                "actor.forbidden", role=say(f"role.{role}"), area=roles.area_title(area)
            )

    def require_person(self) -> None:
        """Guards every change to a business record, and everything that leaves the house."""
        if self.actor.model:
            raise Refused("actor.not_a_person")
