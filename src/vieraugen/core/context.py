"""What every call carries: the open office, and who is acting."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import TYPE_CHECKING

from vieraugen.core.actors import Actor
from vieraugen.core.model_choice import Models
from vieraugen.errors import Refused
from vieraugen.settings import Settings
from vieraugen.store.database import Store
from vieraugen.store.jobs import Jobs
from vieraugen.store.leases import Leases
from vieraugen.texts import Language

if TYPE_CHECKING:
    from vieraugen.core.desk import Registry


@dataclass(frozen=True)
class Context:
    settings: Settings
    store: Store
    leases: Leases
    jobs: Jobs
    models: Models
    registry: "Registry"
    now: Callable[[], datetime]
    actor: Actor
    language: Language

    def today(self) -> date:
        return self.now().date()

    def acting(self, actor: Actor) -> "Context":
        return replace(self, actor=actor)

    def speaking(self, language: Language) -> "Context":
        return replace(self, language=language)

    def require_person(self) -> None:
        """Guards every change to a business record, and everything that leaves the house."""
        if self.actor.model:
            raise Refused("actor.not_a_person")
