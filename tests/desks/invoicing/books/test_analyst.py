import pytest

from tests.support.postgres import on_both_databases


@pytest.fixture
def ask(firm, model):
    """In March: one invoice paid, one cancelled, one paid in part. In April: one not yet due."""
    firm.do("payment.record", invoice=firm.bill(100))
    firm.do("invoice.cancel", invoice=firm.bill(7000))
    firm.do("payment.record", invoice=firm.bill(1000, buyer="Müller Bau AG"), amount=190)
    firm.wait(31)
    firm.bill(200)

    def ask(request, **marks):
        model.will_say({"tools": ["invoice_questions"]}, marks)
        answer = firm.office.ask(request).answer.replace("\xa0", " ")
        rows = [line.split("|")[1:-1] for line in answer.splitlines() if line.startswith("|")]
        return [[cell.strip() for cell in row] for row in rows[2:]]

    return ask


@on_both_databases
def test_debts_and_revenue_come_from_the_books(ask):
    owing = ask("Wer schuldet uns etwas?", show="sum", per="Wer", only=["schuldet"])
    assert owing == [["Müller Bau AG", "1", "1.000,00 €"], ["Müller GmbH", "1", "238,00 €"]]
    revenue = ask("Umsatz pro Kunde im März", show="sum", per="Kunde", during="März")
    assert [(row[0], row[2]) for row in revenue] == [
        ("Müller Bau AG", "1.000,00 €"),
        ("Müller GmbH", "100,00 €"),
    ]


def test_a_cancelled_invoice_is_neither_paid_nor_unpaid(ask):
    def numbers(request, **marks):
        return [row[0][-1] for row in ask(request, show="list", **marks)]

    assert numbers("Which are overdue?") == ["4"]
    assert numbers("Which are paid?") == ["1"]
    assert numbers("Which are not paid?", **{"except": ["paid"]}) == ["5", "4"]


@on_both_databases
def test_a_question_about_offers_is_not_answered_with_invoices(ask, firm):
    line = {"description": "Audit", "quantity": 1, "unit_price": 500}
    firm.do("offer.issue", buyer="Müller GmbH", lines=[line])
    [offer] = ask("Welche Angebote sind offen?", show="list")
    assert (offer[0][:3], offer[4]) == ("AN-", "595,00 €")
    assert [row[0][:3] for row in ask("Welche Rechnungen sind offen?", show="list")] == ["RE-"] * 2


def test_suppliers_bills_are_listed_without_claiming_which_are_paid(cli, office, model):
    assert cli("init", "--demo").status == 0
    model.will_say({"tools": ["invoice_questions"]}, {"show": "list"})
    answer = office.ask("Which supplier bills are unpaid?").answer
    assert ("Wolkenwerk" in answer, "RE-" in answer, "is not kept" in answer) == (True, False, True)


def test_they_are_the_customer_that_was_just_looked_up(ask, firm, model):
    model.will_say({"tools": ["find_contact"]}, {"name": "Müller Bau AG"})
    firm.office.ask("Where is Müller Bau AG based?", "c")
    model.will_say({"tools": ["invoice_questions"]}, {"show": "sum"})
    assert "€1,000.00" in firm.office.ask("how much do they still owe us?", "c").answer
