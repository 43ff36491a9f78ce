"""The Python API."""

import atexit
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from vieraugen.core import audit
from vieraugen.core.context import Context
from vieraugen.core.desk import Desk
from vieraugen.core.records import parse
from vieraugen.core.roles import OFFICE
from vieraugen.desks.claims.python import Claims
from vieraugen.desks.claims.triage.python import Mailbox
from vieraugen.desks.exercises.python import Exercises
from vieraugen.desks.invoicing.books.python import Books
from vieraugen.desks.invoicing.contacts.python import Contacts
from vieraugen.desks.invoicing.library.python import Documents
from vieraugen.desks.invoicing.python import Invoices
from vieraugen.desks.invoicing.receiving.python import Bills
from vieraugen.models import Model
from vieraugen.opening import Clock, local_time, open_context
from vieraugen.settings import Settings
from vieraugen.surfaces.python import Answer, Proposals, ask


class Office:
    """An open home. Every method blocks, and may be called from any thread."""

    def __init__(self, ctx: Context, stack: ExitStack) -> None:
        self.ctx, self._stack = ctx, stack
        # Left to the garbage collector at exit, closing would wait for a thread that has ended.
        atexit.register(stack.close)

    @classmethod
    def open(
        cls,
        home: Path | str | None = None,
        *,
        model: Model | str | None = None,
        clock: Clock = local_time,
        desks: Sequence[Desk] = (),
        **settings: Any,
    ) -> Self:
        """`desks` are your own, beside those that ship. Other keywords are settings."""
        name, fixed = (None, model) if isinstance(model, Model) else (model, None)
        chosen, stack = Settings.load(home=home, model=name, **settings), ExitStack()
        return cls(stack.enter_context(open_context(chosen, fixed, clock, tuple(desks))), stack)

    @property
    def proposals(self) -> Proposals:
        return Proposals(self._admitted())

    @property
    def invoices(self) -> Invoices:
        return Invoices(self._admitted("invoicing"))

    @property
    def contacts(self) -> Contacts:
        return Contacts(self._admitted("invoicing"))

    @property
    def books(self) -> Books:
        return Books(self._admitted("invoicing"))

    @property
    def bills(self) -> Bills:
        return Bills(self._admitted("invoicing"))

    @property
    def documents(self) -> Documents:
        return Documents(self._admitted("invoicing"))

    @property
    def claims(self) -> Claims:
        return Claims(self._admitted("claims"))

    @property
    def mail(self) -> Mailbox:
        return Mailbox(self._admitted("claims"))

    @property
    def exercises(self) -> Exercises:
        return Exercises(self._admitted("exercises"))

    def ask(self, text: str, conversation: str | None = None) -> Answer:
        """To follow up, pass the earlier answer's `conversation`."""
        return ask(self._admitted(), text, conversation)

    def configure(self, section: str, values: Mapping[str, Any]) -> None:
        """Changes these fields of a section of the settings page, such as `company` or `mail`."""
        kind = self.ctx.registry.preferences[section]
        with self.ctx.store.read() as db:
            current = kind.load(db)
        parse(kind, {**dict(current), **values}).save(self.ctx)

    def verify_audit_log(self) -> audit.Verdict:
        with self._admitted(OFFICE).store.read() as db:
            return audit.verify(db)

    def _admitted(self, area: str | None = None) -> Context:
        """Asked anew for each call, as a token can end while the office is open."""
        with self.ctx.store.read() as db:
            ctx = self.ctx.confirmed(db)
        if area is None:
            return ctx
        ctx.require(area, "view")
        return ctx.within(area)

    def close(self) -> None:
        atexit.unregister(self._stack.close)
        self._stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
