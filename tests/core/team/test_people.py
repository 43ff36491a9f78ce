"""Roles, tokens, and changes to people."""

from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.cards import card
from tests.support.people import api_token, client, person
from tests.support.postgres import on_both_databases
from vieraugen import Office
from vieraugen.core import actors, approval, audit, roles
from vieraugen.core.team import api_tokens, passwords, people
from vieraugen.core.team.api_tokens import Wish
from vieraugen.errors import Forbidden, Refused

AREAS = ["invoicing", "claims", "office"]
HELD = st.dictionaries(st.sampled_from([*AREAS, roles.ALL]), st.sampled_from(roles.ROLES))


@given(HELD, HELD, st.sampled_from([*AREAS, "later"]), st.sampled_from(roles.ROLES))
def test_a_token_allows_exactly_what_both_roles_and_scopes_allow(held, scopes, area, role):
    both = roles.allows(held, area, role) and roles.allows(scopes, area, role)
    assert roles.allows(roles.narrowed(held, scopes), area, role) == both


@on_both_databases
def test_new_roles_and_disabling_hold_at_once_for_sessions_and_tokens(ctx):
    ida = person(ctx, "Ida", invoicing="approve")
    browser, waiting = client(ida), card(ctx, "Kranich KG")
    with Office.open(token=api_token(ida)) as hers:
        held_on_to = hers.proposals
        assert (browser.get("/contacts").status_code, hers.contacts.list()) == (200, [])
        people.change(ctx, ida.actor.id, held={"claims": "view"})
        assert browser.get("/contacts").status_code == 403
        with pytest.raises(Forbidden):
            hers.contacts.list()
        with pytest.raises(Forbidden):
            held_on_to.approve(waiting.id, revision=1)

        people.set_disabled(ctx, ida.actor.id, True)
        people.set_disabled(ctx, ida.actor.id, False)
        assert browser.get("/claims").status_code == 401
        with pytest.raises(Forbidden, match="no longer valid"):
            hers.claims.list()


def test_every_part_of_the_python_api_asks_for_a_role(ctx):
    parts = [name for name, member in vars(Office).items() if isinstance(member, property)]
    with Office.open(token=api_token(person(ctx))) as theirs:
        assert len(parts) > 8
        for name in set(parts) - {"proposals"}:
            with pytest.raises(Forbidden):
                getattr(theirs, name)
        with pytest.raises(Forbidden):
            theirs.configure("company", {"name": "Mine"})
        with pytest.raises(Forbidden):
            theirs.verify_audit_log()


def test_the_last_administrator_stays(ctx):
    def step_down():
        people.change(ctx, ctx.actor.id, held={"office": "approve"})

    ida = person(ctx, "Ida", office="administer")
    people.set_disabled(ctx, ida.actor.id, True)
    for attempt in (step_down, lambda: people.set_disabled(ctx, ctx.actor.id, True)):
        with pytest.raises(Refused, match="somebody else first"):
            attempt()
    people.set_disabled(ctx, ida.actor.id, False)
    step_down()
    assert [each.name for each in people.listing(ctx) if each.administers] == ["Ida"]


def test_every_change_to_people_and_rights_is_on_record_without_its_secret(ctx):
    ida = people.add(ctx, people.Details(name="Ida", email="ida@firm.example"), {"claims": "view"})
    link = passwords.invite(ctx, ida.id).partition("=")[2]
    passwords.accept(ctx, link, "three blue herons")
    people.change(ctx, ida.id, people.Details(name="Ida Roth", email=ida.email), {})
    token, secret = api_tokens.create(ctx, Wish(name="Reports"), {"all": "view"}, ida.id)
    api_tokens.revoke(ctx, token.id, ida.id)
    people.set_disabled(ctx, ida.id, True)
    with ctx.store.read() as db:
        entries = audit.history(db, ida.subject)
    assert [entry.event for entry in entries] == [
        *("user.added", "user.invited", "user.password_set", "user.changed"),
        *("user.roles_changed", "token.created", "token.revoked", "user.disabled"),
    ]
    assert not any(hidden in str(entries) for hidden in (link, secret, "herons"))


def test_a_token_expires_and_makes_no_other(ctx):
    _, secret = api_tokens.create(ctx, Wish(name="Script", days=2), {"all": "administer"})
    with ctx.store.read() as db:
        holder = ctx.acting(actors.token_holder(db, secret, "api", ctx.now()))
        assert actors.token_holder(db, secret, "api", ctx.now() + timedelta(days=2)) is None
    for whom in (None, person(ctx).actor.id):
        with pytest.raises(Forbidden):
            api_tokens.create(holder, Wish(name="Another"), {"all": "view"}, whom)


def test_an_address_belongs_to_one_person(ctx):
    person(ctx, "Ida")
    with pytest.raises(Refused, match="belongs to Ida"):
        people.add(ctx, people.Details(name="Twin", email="IDA@firm.example"), {})


def test_whoever_only_proposes_may_take_back_their_own_card_and_no_other(ctx):
    clerk = person(ctx, invoicing="propose")
    with pytest.raises(Forbidden):
        approval.reject(clerk, card(ctx, "Kranich KG").id)
    assert approval.reject(clerk, card(clerk, "Reiher AG").id).status == "rejected"
