from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import sqlalchemy as sa

from tests.support import firm
from tests.support.postgres import on_both_databases
from vieraugen.core import approval
from vieraugen.errors import BadInput, NotFound, Refused, StaleRevision

pytestmark = on_both_databases


def test_approval_numbers_the_invoice_and_only_proposes_its_mail(office, draft):
    assert office.invoices.list() == []
    done = office.proposals.approve(draft.id, revision=draft.revision)
    assert done.status == "done"
    assert done.files[0].read_bytes().startswith(b"%PDF")
    [mail] = office.proposals.list("open")
    assert (mail.action, done.result.follow_ups) == ("mail.send", (mail.id,))

    saved = office.proposals.approve(mail.id, revision=mail.revision)
    assert (saved.result.state, saved.files[0].suffix) == ("saved", ".eml")


def test_approving_an_outdated_revision_books_nothing(office, draft):
    office.proposals.edit(draft.id, {"due_in_days": 30})
    with pytest.raises(StaleRevision):
        office.proposals.approve(draft.id, revision=draft.revision)
    assert office.invoices.list() == []


def test_a_card_whose_records_have_changed_must_be_seen_again(office, draft):
    office.configure("company", {"iban": "DE02120300000000202051"})
    with pytest.raises(StaleRevision, match="revision 2"):
        office.proposals.approve(draft.id, revision=1)
    assert office.invoices.list() == []
    assert office.proposals.approve(draft.id, revision=2).status == "done"


def test_an_error_on_the_card_blocks_approval(office, draft):
    card = office.proposals.edit(draft.id, {"iban": "DE02120300000000202051"})
    assert card.blocked
    with pytest.raises(Refused, match="cannot be approved"):
        office.proposals.approve(card.id, revision=card.revision)


def test_twenty_simultaneous_approvals_make_one_effect(office, draft):
    with ThreadPoolExecutor(20) as pool:
        cards = list(pool.map(lambda _: office.proposals.approve(draft.id, revision=1), range(20)))
    assert {card.status for card in cards} == {"done"}
    assert len(office.invoices.list()) == 1
    assert len(office.proposals.list("open")) == 1
    assert office.verify_audit_log().ok


def test_numbers_have_no_gaps_or_doubles(office, draft):
    drafts = [office.proposals.create("invoice.issue", firm.DRAFT) for _ in range(6)]
    office.proposals.reject(drafts.pop(2).id)
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(lambda card: office.proposals.approve(card.id, revision=1), drafts))
    assert sorted(int(i.number[-4:]) for i in office.invoices.list()) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("change", ["UPDATE invoices SET gross = 1", "DELETE FROM invoices"])
def test_the_database_itself_keeps_issued_invoices(office, draft, change):
    office.proposals.approve(draft.id, revision=1)
    with pytest.raises(sa.exc.IntegrityError, match="never"), office.ctx.store.write() as db:
        db.exec_driver_sql(change)


def test_a_model_cannot_decide(office, draft):
    model = office.ctx.acting(replace(office.ctx.actor, model="any"))
    with pytest.raises(Refused, match="Only a person"):
        approval.approve(model, draft.id, 1)
    with pytest.raises(Refused, match="Only a person"):
        approval.reject(model, draft.id)


def test_a_decision_is_final(office, draft):
    office.proposals.reject(draft.id, "too dear")
    with pytest.raises(Refused, match="rejected"):
        office.proposals.approve(draft.id, revision=1)
    with pytest.raises(Refused, match="rejected"):
        office.proposals.edit(draft.id, {"due_in_days": 1})


def test_a_bad_edit_names_its_place_and_changes_nothing(office, draft):
    with pytest.raises(BadInput, match=r"1 › Quantity: is not a number"):
        office.proposals.edit(draft.id, {"lines": [{**firm.LINE, "quantity": "many"}]})
    assert office.proposals.get(draft.id).revision == 1


def test_an_unknown_proposal_or_action_says_what_there_is(office):
    with pytest.raises(NotFound, match="proposals list"):
        office.proposals.get(10**30)
    with pytest.raises(NotFound, match=r"invoice\.issue"):
        office.proposals.create("invoice.shred", {})
