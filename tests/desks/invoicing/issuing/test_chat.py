from decimal import Decimal

from tests.desks.invoicing.issuing.firm import approve, draft, issue, line


def ask(office, model, request, *replies, tool="act_on_invoice", conversation=None):
    cue = office.ctx.registry.tools[tool].cue or tool
    model.will_say({"tools": [cue]}, *replies)
    return office.ask(request, conversation)


def test_a_cancellation_is_only_proposed(office, model):
    number = issue(office).number
    [card] = ask(office, model, f"Storniere {number.lower()}.", {"do": "cancel"}).proposals
    assert (card.action, card.payload["refers_to"]["number"]) == ("invoice.cancel", number)
    assert len(office.invoices.list()) == 1


def test_where_two_invoices_could_be_meant_the_person_chooses(office, model):
    first, second = issue(office).number, issue(office).number
    reply = {"do": "cancel", "customer": "Müller"}
    asked = ask(office, model, "Storniere die Rechnung an Müller", reply)
    assert not asked.proposals and first in asked.answer and second in asked.answer
    model.will_say(reply)
    [card] = office.ask(first, asked.conversation).proposals
    assert card.payload["refers_to"]["number"] == first


def test_an_unknown_number_never_falls_back_on_another_invoice(office, model):
    issue(office)
    answer = ask(office, model, "Storniere die letzte, RE-2027-0099", {"do": "cancel"})
    assert not answer.proposals and "RE-2027-0099" in answer.answer


def test_a_part_of_an_invoices_number_is_never_taken_for_the_amount(office, model):
    number = issue(office, line("100")).number
    wrong, right = (
        {"do": "credit", key: said} for key, said in [("amount", "0001"), ("percent", "10")]
    )
    model.will_say({"tools": ["act_on_invoice"]}, wrong, right)
    [card] = office.ask(f"Issue a credit note of 10% on {number}").proposals
    assert card.payload["amount_due"] == "11.90"


def test_a_credit_is_spread_over_the_invoices_rates(office, model):
    issue(office, line("100"), line("100", vat_rate="7"))
    reply = {"do": "credit", "number": "1", "amount": "22,60"}
    [card] = ask(office, model, "Schreib 22,60 € zur Rechnung 1 gut", reply).proposals
    assert card.payload["amount_due"] == "22.60"
    assert [share["net"] for share in card.payload["vat"]] == ["10.00", "10.00"]


def test_a_credit_that_is_called_net_gets_vat_on_top(office, model):
    issue(office, line("100"))
    reply = {"do": "credit", "number": "1", "amount": "20"}
    [card] = ask(office, model, "Schreib 20 € netto zur Rechnung 1 gut", reply).proposals
    assert card.payload["amount_due"] == "23.80"


def test_an_accepted_offer_becomes_an_invoice(office, model):
    approve(office, office.proposals.create("offer.issue", draft()))
    reply = {"do": "accept", "customer": "Müller"}
    [card] = ask(office, model, "Müller hat das Angebot angenommen", reply).proposals
    assert (card.payload["offer"], card.payload["total_gross"]) == ("AN-2027-0001", "1904.00")


def test_a_repeated_invoice_goes_on_where_the_last_left_off(office, model):
    number = issue(office, supply_date="2027-03-01", supply_end="2027-03-31").number
    reply = {"do": "recur", "every": "month"}
    [card] = ask(office, model, f"{number} bitte jeden Monat", reply).proposals
    assert (card.action, card.payload["first_day"]) == ("recurring.start", "2027-04-01")


def test_an_articles_gross_price_is_stored_net(office, model):
    reply = {"name": "Atlas", "price": "21,40", "vat_rate": "7", "includes_vat": True}
    request = "Neuer Artikel Atlas für 21,40 € inkl. 7 %"
    [card] = ask(office, model, request, reply, tool="save_article").proposals
    assert Decimal(card.payload["unit_price"]) == 20


def test_an_article_gets_no_name_that_the_model_made_up(office, model):
    reply = {"name": "Premium", "price": "5"}
    assert not ask(office, model, "Artikel für 5 €", reply, reply, tool="save_article").proposals
