"""What people set in the browser or by command: the company, the mail server, the model."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar, Self

import sqlalchemy as sa
from pydantic import SecretStr

from vieraugen import secrecy
from vieraugen.core import audit
from vieraugen.core.records import Record, field_label
from vieraugen.errors import BadInput
from vieraugen.store.columns import metadata
from vieraugen.store.database import Db
from vieraugen.texts import join

if TYPE_CHECKING:
    from vieraugen.core.context import Context

preferences = sa.Table(
    "preferences",
    metadata,
    sa.Column("key", sa.String, primary_key=True),
    sa.Column("value", sa.JSON, nullable=False),
)


class _Stored(SecretStr):
    """A secret that came from the database, and not from the person who is saving."""


class Preferences(Record):
    """One section of the settings page, titled `settings.<key>`. Every field has a default.

    A secret is a `SecretStr`, which pages and the audit log never show.
    """

    key: ClassVar[str]

    def model_post_init(self, _context: object) -> None:
        for _, value in self:
            if isinstance(value, SecretStr):
                secrecy.remember(value.get_secret_value())

    @classmethod
    def load(cls, db: Db) -> Self:
        stored = db.scalar(sa.select(preferences.c.value).where(preferences.c.key == cls.key))
        loaded = cls.model_validate(stored or {})
        secrets = {n: _Stored(v.get_secret_value()) for n, v in loaded if isinstance(v, SecretStr)}
        return loaded.model_copy(update=secrets) if secrets else loaded

    def destinations(self) -> Mapping[str, set[str]]:
        """By secret, the addresses that it is sent to. A new one needs the secret typed again."""
        return {}

    def keeps(self, name: str) -> bool:
        """Whether this field holds the stored secret, and not one that was typed just now."""
        value = getattr(self, name)
        return isinstance(value, _Stored) and bool(value)

    def save(self, ctx: "Context") -> None:
        with ctx.store.write() as db:
            ctx.confirmed(db).require(ctx.registry.area_of_settings(self.key), "administer")
            self.guard(ctx, db)
            self.store(ctx, db)

    def guard(self, ctx: "Context", db: Db) -> None:
        """Refuses a change that is plainly wrong, or that one person may not make alone."""

    def store(self, ctx: "Context", db: Db, **about: object) -> None:
        """For a caller who has checked the person's role. `about` goes into the audit log."""
        ctx.require_person()
        for name, value in self:
            if isinstance(value, str) and secrecy.is_url_with_secret(value):
                raise BadInput("settings.secret_in_url", field=field_label(name))
        self._keep_secrets_in_place(db)
        masked = self.model_dump(mode="json")
        secrets = {name: v.get_secret_value() for name, v in self if isinstance(v, SecretStr)}
        db.execute(preferences.delete().where(preferences.c.key == self.key))
        db.execute(preferences.insert().values(key=self.key, value=masked | secrets))
        audit.record(ctx, db, "settings.changed", f"settings {self.key}", settings=masked, **about)

    def _keep_secrets_in_place(self, db: Db) -> None:
        """Or whoever may change an address could have a secret sent to a server of their own."""
        kept = list(filter(self.keeps, type(self).model_fields))
        if not kept:
            return
        before, after = self.load(db).destinations(), self.destinations()
        if moved := [name for name in kept if not after[name] <= before[name]]:
            raise BadInput("settings.secret_again", fields=join(map(field_label, moved)))


class HomeMarks(Preferences):
    """Facts about this installation, which no settings page shows."""

    key = "home"
    demo: bool = False
    filling: bool = False
    guide_hidden: bool = False
