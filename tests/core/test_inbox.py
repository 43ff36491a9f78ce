import pytest

from tests.support.cards import card
from tests.support.people import person
from vieraugen.core import audit, inbox
from vieraugen.core.team import policies
from vieraugen.errors import Forbidden, NotFound, Refused
from vieraugen.surfaces.python import Proposals


def ids(ctx, *statuses, **filters):
    return [found.id for found in Proposals(ctx).list(*statuses, **filters)]


def test_filters_narrow_the_list_together(office, ctx):
    clerk = person(ctx, "Clerk", invoicing="propose")
    card(ctx, "Größe 100% GmbH"), card(clerk, "Birke AG", "warning"), card(clerk, "Ulme", "error")
    office.proposals.create("claim.create", {"claimant_name": "Birke"})
    office.proposals.assign(2, "me")
    office.proposals.reject(3)
    assert ids(ctx) == [4, 3, 2, 1]
    assert ids(ctx, limit=2, offset=1) == [3, 2]
    assert ids(ctx, "open", asked_by="clerk@firm.example") == [2]
    assert ids(ctx, desk="claims") == ids(ctx, action="claim.create") == [4]
    assert ids(ctx, findings="error") == [3]
    assert ids(ctx, assignee="me") == ids(ctx, text="birke ag") == ids(ctx, text="#2") == [2]
    assert ids(ctx, assignee="nobody", desk="invoicing") == [3, 1]
    assert ids(ctx, text="GRÖSSE") == ids(ctx, text="%") == [1]
    assert ids(clerk) == [3, 2, 1]
    with pytest.raises(NotFound, match="nobody called"):
        ids(ctx, asked_by="Stranger")


def test_a_card_goes_only_to_someone_who_may_approve_it(office, ctx):
    waiting = card(ctx, "Birke AG")
    boss = person(ctx, "Boss", invoicing="approve")
    person(ctx, "Handler", claims="approve", invoicing="propose")
    with pytest.raises(Refused, match="Handler may not approve"):
        office.proposals.assign(waiting.id, "Handler")
    with pytest.raises(Forbidden):
        inbox.assign(person(ctx, "Reader", invoicing="view"), waiting.id, "Boss")
    assert office.proposals.assign(waiting.id, "boss").assignee == "Boss"
    assert ids(boss, assignee="me") == [waiting.id]
    with ctx.store.read() as db:
        entry = audit.history(db, waiting.subject)[-1]
    assert (entry.event, entry.content["to"]) == ("proposal.assigned", boss.actor.id)


def test_several_are_approved_each_by_itself(office, ctx):
    for name, severity in (("Birke", None), ("Ulme", "warning"), ("Eiche", "error")):
        card(ctx, name, severity)
    office.proposals.edit(card(ctx, "Linde").id, {"name": "Pappel"})
    office.proposals.create("claim.create", {"claimant_name": "Tanne"})
    card(ctx, "Fichte")
    boss = person(ctx, "Boss", invoicing="approve")
    outcomes = inbox.approve_several(boss, dict.fromkeys(range(1, 8), 1))
    states = ["done", "held", "refused", "refused", "refused", "done", "refused"]
    assert [outcome.state for outcome in outcomes] == states
    assert "revision 2" in outcomes[3].text.en
    assert outcomes[4].card is None
    assert [contact.name for contact in office.contacts.list()] == ["Birke", "Fichte"]


def test_a_policy_holds_for_assigning_and_for_approving_several(office, ctx):
    earlier = card(ctx, "Birke")
    policies.add(ctx, policies.Policy(applies_to="contact.create"))
    with pytest.raises(Refused, match="may not approve"):
        office.proposals.assign(earlier.id, "me")
    later = card(ctx, "Ulme")
    outcomes = office.proposals.approve_several({earlier.id: 1, later.id: 1})
    assert [outcome.state for outcome in outcomes] == ["refused", "refused"]
    boss = person(ctx, "Boss", invoicing="approve")
    outcomes = inbox.approve_several(boss, {earlier.id: 1, later.id: 1})
    assert [outcome.state for outcome in outcomes] == ["done", "done"]


def test_a_doubt_raised_by_the_batch_itself_stops_the_later_card(office, ctx):
    card(ctx, "Birke AG"), card(ctx, "Birke AG")
    first, second = office.proposals.approve_several({1: 1, 2: 1})
    assert (first.state, second.state, second.card.revision) == ("done", "refused", 2)


def test_the_commands_filter_assign_approve_and_give_a_reason(ctx, cli):
    card(ctx, "Birke"), card(ctx, "Ulme", "warning")
    person(ctx, "Boss", invoicing="approve")
    assert cli("proposals", "assign", 2, "Boss").status == 0
    [found] = cli("proposals", "list", "--assignee", "Boss", "--json").lines
    assert (found["id"], found["assignee"]) == (2, "Boss")
    assert "12:1" in cli("proposals", "approve-several", "1").err
    ran = cli("proposals", "approve-several", "1:1", "2:1", "--json")
    assert (ran.status, [line["outcome"] for line in ran.lines]) == (1, ["done", "held"])
    [rejected] = cli("proposals", "reject", 2, "--reason", "Known already", "--json").lines
    assert rejected["reason"] == "Known already"
