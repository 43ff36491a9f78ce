"""The action `company.iban`: the way to a new account where a policy wants a second person."""

from collections.abc import Iterator, Sequence

from stdnum import iban

from vieraugen.core.actions import Action, Delivery, Stakes
from vieraugen.core.blocks import Block, Table
from vieraugen.core.context import Context
from vieraugen.core.findings import Checked, Finding, ran
from vieraugen.core.records import Code, Line, Record, field_label
from vieraugen.desks.invoicing.company import CHANGE_ACCOUNT, Company
from vieraugen.store.database import Db
from vieraugen.texts import Text, say


class Account(Record):
    iban: Code
    bic: Code = ""
    bank: Line = ""


class AccountChange(Record):
    before: Account
    after: Account


class ChangeAccount(Action[Account, AccountChange]):
    name = CHANGE_ACCOUNT
    in_menu = False
    proposer = "administer"
    draft = Account
    payload = AccountChange

    def complete(self, ctx: Context, db: Db, draft: Account) -> AccountChange:
        before = Company.load(db).model_dump(include=set(Account.model_fields))
        return AccountChange(before=Account(**before), after=draft)

    def check(self, ctx: Context, db: Db, payload: AccountChange) -> Iterator[Checked]:
        fault = Finding.error("own-iban-invalid", "iban", iban=payload.after.iban)
        yield ran("own-iban", [] if iban.is_valid(payload.after.iban) else [fault])

    def stakes(self, ctx: Context, db: Db, payload: AccountChange) -> Iterator[Stakes]:
        yield Stakes(changed_iban=True)

    def summary(self, payload: AccountChange) -> Text:
        return say("company.iban.summary", iban=iban.format(payload.after.iban))

    def preview(self, payload: AccountChange) -> Sequence[Block]:
        head = [say(f"company.iban.{column}") for column in ("field", "before", "after")]
        rows = [(field_label(n), old, getattr(payload.after, n)) for n, old in payload.before]
        return [Table.of(head, rows)]

    def book(self, ctx: Context, db: Db, payload: AccountChange, proposal_id: int) -> int:
        changed = Company.load(db).model_copy(update=dict(payload.after))
        changed.store(ctx, db, proposal=proposal_id)
        return proposal_id

    def deliver(self, ctx: Context, payload: AccountChange, record_id: int) -> Delivery:
        return Delivery(say("company.iban.done"))
