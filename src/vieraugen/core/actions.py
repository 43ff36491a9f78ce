"""An action: a change to a business record, or anything that leaves the house."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, ClassVar, Generic, TypeVar

from vieraugen.core.blocks import Block
from vieraugen.core.context import Context
from vieraugen.core.findings import Checked
from vieraugen.core.records import Record
from vieraugen.core.roles import Role
from vieraugen.errors import VieraugenError
from vieraugen.store.database import Db
from vieraugen.texts import Text

D = TypeVar("D", bound=Record)
P = TypeVar("P", bound=Record)


@dataclass(frozen=True)
class FollowUp:
    """A proposal that an effect leads to, such as the mail for an invoice."""

    action: str
    draft: Record


@dataclass(frozen=True)
class Delivery:
    """What came of an effect. `state` is a word for programs, such as `sent` or `saved`."""

    text: Text
    state: str = "done"
    documents: tuple[int, ...] = ()
    link: str | None = None
    follow_ups: tuple[FollowUp, ...] = ()


@dataclass(frozen=True)
class Stakes:
    """What a policy looks at."""

    amount: Decimal | None = None
    currency: str = "EUR"
    changed_iban: bool = False


class Uncertain(VieraugenError):
    """The effect may or may not have happened. Only a person can decide to try again."""


class Action(ABC, Generic[D, P]):
    """`draft` is what a person or model fills in; `payload` is that, completed by code.

    The action's title is `action.<name>` in a `texts.toml`. One that is only ever started from a
    record's own page is not `in_menu`. `proposer` is the role that may propose or edit it.
    One that `needs_second_person` does so under any policies, and under none.
    """

    name: ClassVar[str]
    draft: type[D]
    payload: type[P]
    has_sample: ClassVar[bool] = False
    in_menu: ClassVar[bool] = True
    proposer: ClassVar[Role] = "propose"
    needs_second_person: ClassVar[bool] = False

    @abstractmethod
    def complete(self, ctx: Context, db: Db, draft: D) -> P:
        """Looks up and works out the rest. The same records must give the same payload."""

    @abstractmethod
    def check(self, ctx: Context, db: Db, payload: P) -> Iterable[Checked]:
        """Runs for every revision, and again at approval."""

    @abstractmethod
    def summary(self, payload: P) -> Text:
        """One line for lists."""

    @abstractmethod
    def preview(self, payload: P) -> Sequence[Block]:
        """Everything that the person is approving."""

    @abstractmethod
    def book(self, ctx: Context, db: Db, payload: P, proposal_id: int) -> int:
        """Writes inside the approval's transaction. Returns the id of the record concerned."""

    @abstractmethod
    def deliver(self, ctx: Context, payload: P, record_id: int) -> Delivery:
        """The slow part, as a durable job. After a crash it runs again, and must not double."""

    def area(self, ctx: Context, payload: P) -> str:
        """Whose people see and decide the card. Only an action that desks share has a choice."""
        return ctx.registry.area_of(self.name)

    def stakes(self, ctx: Context, db: Db, payload: P) -> Iterable[Stakes]:
        """The amounts and accounts for which a policy may want a second person."""
        return ()

    def share_files(self, ctx: Context, db: Db, payload: P) -> None:
        """Runs as a revision is stored: whoever may see the card must be able to open its files."""

    def reopen(self, ctx: Context, db: Db, record_id: int, happened: bool) -> None:
        """A person has looked at a failed effect: it did happen, or is to be tried again."""

    def doubt(self, ctx: Context, db: Db, record_id: int) -> bool:
        """A backup was restored in which the effect was still to come; it may have happened since.

        An effect that must not double sees to it that `deliver` raises `Uncertain`, and says True.
        """
        return False

    def suggestions(self, ctx: Context, db: Db) -> Mapping[str, Sequence[str]]:
        """Values that the form offers, by field."""
        return {}

    def sample(self, ctx: Context, payload: P) -> bytes | None:
        """A PDF of what approval would produce, where the action produces one."""
        return None


AnyAction = Action[Any, Any]
