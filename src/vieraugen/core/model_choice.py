"""Which model works for which agent."""

import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING

from pydantic import SecretStr, field_validator

from vieraugen.core.preferences import Preferences
from vieraugen.core.records import Line
from vieraugen.models import Model, connect
from vieraugen.models.connect import HOSTED
from vieraugen.settings import DEFAULT_MODEL, Settings
from vieraugen.store.database import Db, Store

if TYPE_CHECKING:
    from vieraugen.core.context import Context


# Given no key, a provider's client takes the environment's, which is meant for its own address.
_NO_KEY = "none"


class ModelChoice(Preferences):
    key = "model"
    model: Line = DEFAULT_MODEL
    base_url: Line = ""
    api_key: SecretStr | None = None

    @field_validator("model")
    @classmethod
    def _known(cls, name: str) -> str:
        if not name.startswith("local:"):
            connect(name)
        return name

    @property
    def provider(self) -> str:
        return self.model.partition(":")[0]

    @property
    def sent_key(self) -> str | None:
        if self.api_key:
            return self.api_key.get_secret_value()
        return _NO_KEY if self.base_url else None

    def destinations(self) -> Mapping[str, set[str]]:
        return {"api_key": {self.base_url}}

    def store(self, ctx: "Context", db: Db, **about: object) -> None:
        """A stored key is dropped with its provider, or the next one would be sent it."""
        before = self.load(db)
        has_left = before.provider in HOSTED and before.provider != self.provider
        is_stale = has_left and self.keeps("api_key")
        choice = self.model_copy(update={"api_key": None}) if is_stale else self
        Preferences.store(choice, ctx, db, **about)


class Models:
    """An agent's own setting wins, then `VIERAUGEN_MODEL`, then the settings page."""

    def __init__(self, settings: Settings, store: Store, fixed: Model | None = None) -> None:
        self._settings, self._store, self._fixed = settings, store, fixed
        self._guard = threading.Lock()
        self._connected: dict[ModelChoice, Model] = {}

    def for_agent(self, agent: str = "") -> Model:
        own = self._settings.agents.get(agent)
        if own and own.model:
            return self.named(own.model)
        return self._fixed or self.named(self._settings.model)

    def temperature(self, agent: str) -> float | None:
        own = self._settings.agents.get(agent)
        return own.temperature if own else None

    def named(self, name: str | None) -> Model:
        with self._store.read() as db:
            choice = ModelChoice.load(db)
        if name and name.partition(":")[0] == choice.provider:
            choice = choice.model_copy(update={"model": name})
        elif name:  # the stored key and address belong to another provider
            choice = ModelChoice.model_construct(model=name)
        with self._guard:
            if choice not in self._connected:
                self._connected[choice] = connect(
                    choice.model,
                    api_key=choice.sent_key,
                    base_url=choice.base_url or None,
                    timeout=self._settings.model_timeout,
                    cache=self._settings.cache,
                )
            return self._connected[choice]

    async def close(self) -> None:
        while self._connected:
            await self._connected.popitem()[1].close()
