from datetime import timedelta

import pytest

from tests.support import firm

REQUEST = "Schreibe eine Rechnung an Müller GmbH über 2 Tage Schulung zu je 800 Euro"
NEW, FOLLOW_UP, SOUND = {"tools": ["draft_invoice"]}, {"tools": ["follow_up"]}, {"fault": "none"}
ANSWER = {"is": "answer"}


@pytest.fixture(autouse=True)
def set_up(office):
    firm.set_up(office)


def marks(to="Müller GmbH", quantity="2 Tage", item="Schulung", price="800", **terms):
    return {"to": to, "lines": [{"quantity": quantity, "item": item, "price": price}], **terms}


def rules(card):
    return {finding.rule for finding in card.findings if finding.severity != "info"}


def test_a_request_becomes_a_checked_card_that_a_follow_up_revises(office, model):
    model.will_say(NEW, marks(), SOUND)
    answer = office.ask(REQUEST)
    [card] = answer.proposals
    assert answer.route == ["crm_agent", "general_agent"]
    assert (card.payload["buyer"]["name"], card.payload["total_gross"]) == (
        "Müller GmbH",
        "1904.00",
    )
    assert {"request", "critic"} < {check.name for check in card.all_checks}
    assert (rules(card), office.invoices.list()) == (set(), [])

    model.will_say(FOLLOW_UP, {"change": [{"line": "Schulung", "quantity": "3 Tage"}]})
    [revised] = office.ask("Mach 3 Tage daraus", answer.conversation).proposals
    assert (revised.id, revised.revision, revised.payload["total_net"]) == (card.id, 2, "2400.00")


def test_a_price_that_the_request_lacks_never_reaches_a_card(office, model):
    model.will_say(NEW, marks(price="900"), marks(price="900"))
    answer = office.ask(REQUEST)
    assert (answer.status, answer.proposals) == ("failed", [])


def test_a_customer_that_the_request_does_not_name_is_asked_for(office, model):
    model.will_say(NEW, marks(), marks())
    answer = office.ask("Rechnung über 2 Tage Schulung zu je 800 Euro")
    assert (answer.answer, answer.proposals) == ("Für welchen Kunden ist das?", [])


@pytest.mark.parametrize(
    ("reply", "calls"),
    [("die in Bonn", []), ("Müller Bau KG", []), ("ich meine natürlich die in Bonn", [ANSWER])],
)
def test_two_matching_contacts_are_a_question_and_the_draft_is_kept(office, model, reply, calls):
    model.will_say(NEW, marks(to="Müller"), SOUND, *calls)
    asked = office.ask(REQUEST.replace(" GmbH", ""))
    assert asked.proposals == []
    assert "Müller GmbH (Köln" in asked.answer
    [card] = office.ask(reply, asked.conversation).proposals
    assert (card.payload["buyer"]["name"], card.payload["total_net"]) == (
        "Müller Bau KG",
        "1600.00",
    )


def test_an_unknown_customer_is_not_made_up(office, model):
    model.will_say(NEW, marks(to="Yilmaz AG"), SOUND)
    answer = office.ask(REQUEST.replace("Müller GmbH", "Yilmaz AG"))
    assert "steht nicht in Ihren Kontakten" in answer.answer
    assert answer.proposals == []


def test_a_missing_price_is_asked_for(office, model):
    model.will_say(NEW, marks(price=""), ANSWER, marks(price="750"), SOUND)
    asked = office.ask("Rechnung an Müller GmbH über 2 Tage Schulung")
    assert "Welchen Preis" in asked.answer
    [card] = office.ask("750 € pro Tag", asked.conversation).proposals
    assert card.payload["total_net"] == "1500.00"


def test_terms_that_can_be_read_in_one_way_only_are_never_lines(office, model):
    request = f"{REQUEST}, 3 % Skonto innerhalb von 7 Tagen, sonst zahlbar in 30 Tagen"
    stray = {"quantity": "7 Tagen", "item": "Skonto", "price": ""}
    model.will_say(NEW, marks(lines=[*marks()["lines"], stray]), SOUND)
    [card] = office.ask(request).proposals
    terms = [card.draft[key] for key in ("skonto_percent", "skonto_days", "due_in_days")]
    assert (len(card.draft["lines"]), terms, rules(card)) == (1, ["3", 7, 30], set())


def test_an_order_number_is_never_billed(office, model):
    stray = {"quantity": "1", "item": "Bestellnummer", "price": "77310"}
    model.will_say(NEW, marks(lines=[*marks()["lines"], stray]), marks(), SOUND)
    [card] = office.ask(f"{REQUEST}, Bestellnummer 77310").proposals
    assert (card.payload["total_net"], card.payload["order_number"]) == ("1600.00", "77310")


def test_a_forgotten_figure_is_repaired_or_else_shown_on_the_card(office, model):
    request = f"{REQUEST}, mit 30 Tagen Zeit zur Zahlung"
    model.will_say(NEW, marks(), marks(pay_within="30 Tagen"), SOUND)
    [repaired] = office.ask(request).proposals
    assert (rules(repaired), repaired.draft["due_in_days"]) == (set(), 30)
    assert "30 Tagen" in model.prompts[2].text

    model.will_say(NEW, marks(), marks())
    assert rules(office.ask(request).proposals[0]) == {"figure-unused"}


def test_a_doubt_about_a_figure_counts_only_where_figures_can_have_changed_places(office, model):
    model.will_say(NEW, marks(), {"fault": "price"})
    assert rules(office.ask(REQUEST).proposals[0]) == set()

    lines = [
        {"quantity": "2", "item": "Kabel", "price": "4"},
        {"quantity": "3", "item": "Stecker", "price": "15"},
    ]
    model.will_say(NEW, *[marks(lines=lines), {"fault": "price"}] * 2)
    swapped = office.ask("Rechnung an Müller GmbH: 2 Kabel zu 15 €, 3 Stecker zu 4 €")
    assert rules(swapped.proposals[0]) == {"critic"}


def test_what_the_model_overlooks_is_added_where_it_has_only_one_reading(office, model):
    model.will_say(NEW, marks(quantity="1"), SOUND)
    request = "Müller GmbH hatte gestern zwei tage Schulung zu 800 €, mit 5 % Nachlass"
    [card] = office.ask(request).proposals
    assert (card.payload["total_net"], card.draft["lines"][0]["unit"]) == ("1520.00", "Tage")
    yesterday = office.ctx.today() - timedelta(days=1)
    assert (card.payload["supply_date"], rules(card)) == (str(yesterday), set())


def test_a_doubt_of_the_critic_stays_until_a_person_edits_that_part(office, model):
    model.will_say(NEW, *[marks(), {"fault": "missing line"}] * 2)
    [card] = office.ask(REQUEST).proposals
    assert rules(card) == rules(office.proposals.edit(card.id, {"due_in_days": 7})) == {"critic"}
    assert rules(office.proposals.edit(card.id, {"lines": [firm.LINE]})) == set()


@pytest.mark.parametrize(
    ("wording", "quantity", "price", "total", "amount", "doubts"),
    [
        (
            "12,5 Stunden Schulung à 1.200,50 €",
            "12,5 Stunden",
            "1.200,50",
            "net",
            "15006.25",
            set(),
        ),
        ("einen Tag Schulung für 1.190 € brutto", "1 Tag", "1.190", "gross", "1190.00", set()),
        ("3 Tage Schulung für insgesamt 1000 Euro", "3 Tage", "1000", "net", "1000.00", set()),
        ("zwei Tage Schulung, 500 €", "zwei Tage", "500", "net", "1000.00", {"price-as-each"}),
    ],
)
def test_code_reads_the_figures(office, model, wording, quantity, price, total, amount, doubts):
    model.will_say(NEW, marks(quantity=quantity, price=price), SOUND)
    [card] = office.ask(f"Rechnung an Müller GmbH über {wording}").proposals
    assert (card.payload[f"total_{total}"], rules(card)) == (amount, doubts)


def test_dollars_are_not_billed_as_euros(office, model):
    model.will_say(NEW)
    assert "euros only" in office.ask("Bill Müller GmbH $800 for training").answer


def test_an_approved_card_cannot_be_revised_by_chat(office, model):
    model.will_say(NEW, marks(), SOUND, FOLLOW_UP)
    answer = office.ask(REQUEST)
    office.proposals.approve(answer.proposals[0].id, revision=1)
    assert "keinen offenen Entwurf" in office.ask("Mach 3 Tage daraus", answer.conversation).answer


@pytest.mark.parametrize(
    ("request_", "to", "buyer"),
    [
        ("Invoice muller gmbh", "muller gmbh", "Müller GmbH"),
        ("Invoice Müller in Bonn", "Müller", "Müller Bau KG"),
    ],
)
def test_a_customer_is_found_without_umlauts_or_by_the_town(office, model, request_, to, buyer):
    model.will_say(NEW, marks(to, "2 days", "training"), SOUND)
    [card] = office.ask(f"{request_} for 2 days training at 800 euros").proposals
    assert card.payload["buyer"]["name"] == buyer


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ("PO number 41-2077", {"order_number": "41-2077"}),
        ("net 30", {"due_in_days": 30}),
        ("less 10%", {"discount_percent": "10"}),
        ("VAT already included", {"prices_are_gross": True}),
    ],
)
def test_terms_that_the_model_passed_over_are_read_by_code(office, model, terms, expected):
    model.will_say(NEW, marks(quantity="2 days", item="training"), SOUND)
    [card] = office.ask(f"Bill Müller GmbH 2 days training at 800 euros, {terms}").proposals
    assert ({key: card.draft[key] for key in expected}, rules(card)) == (expected, set())


def test_vat_that_may_or_may_not_be_in_the_price_is_a_warning(office, model):
    model.will_say(NEW, marks(), SOUND)
    [card] = office.ask(f"{REQUEST}, denk an die Steuer").proposals
    assert rules(card) == {"prices-as-net"}


def test_a_line_that_the_model_repeats_or_embellishes_is_billed_once_as_written(office, model):
    line = {"quantity": "2 Tage", "item": "Intensive Schulung", "price": "800"}
    model.will_say(NEW, marks(lines=[line, line]), SOUND)
    [card] = office.ask(f"{REQUEST}, und danke").proposals
    assert [line["description"] for line in card.payload["lines"]] == ["Schulung"]


@pytest.mark.parametrize(
    ("terms", "net"),
    [("netto, mit MwSt", "1600.00"), ("mit MwSt", "1344.54"), (", 7 % ermäßigter Satz", "1600.00")],
)
def test_words_about_vat_lower_no_net_price(office, model, terms, net):
    model.will_say(NEW, marks(), *([marks()] if "%" in terms else [SOUND]))
    [card] = office.ask(f"{REQUEST} {terms}").proposals
    assert card.payload["total_net"] == net
