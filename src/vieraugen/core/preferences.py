"""What people set in the browser or by command: the company, the mail server, the model."""

from typing import TYPE_CHECKING, ClassVar, Self

import sqlalchemy as sa
from pydantic import SecretStr

from vieraugen import secrecy
from vieraugen.core import audit
from vieraugen.core.records import Record, field_label
from vieraugen.errors import BadInput
from vieraugen.store.columns import metadata
from vieraugen.store.database import Db

if TYPE_CHECKING:
    from vieraugen.core.context import Context

preferences = sa.Table(
    "preferences",
    metadata,
    sa.Column("key", sa.String, primary_key=True),
    sa.Column("value", sa.JSON, nullable=False),
)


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
        return cls.model_validate(stored or {})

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
        masked = self.model_dump(mode="json")
        secrets = {name: v.get_secret_value() for name, v in self if isinstance(v, SecretStr)}
        db.execute(preferences.delete().where(preferences.c.key == self.key))
        db.execute(preferences.insert().values(key=self.key, value=masked | secrets))
        audit.record(ctx, db, "settings.changed", f"settings {self.key}", settings=masked, **about)


class HomeMarks(Preferences):
    """Facts about this installation, which no settings page shows."""

    key = "home"
    demo: bool = False
    filling: bool = False
    guide_hidden: bool = False
