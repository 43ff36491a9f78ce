import pytest

from tests.support.books import IBAN, doubts


@pytest.fixture
def ask(firm, model):
    def ask(request, tool, *replies, after=None):
        model.will_say({"tools": [tool]}, *replies)
        return firm.office.ask(request, after and after.conversation)

    return ask


def test_a_contact_is_shown_from_the_records(ask):
    answer = ask("Where is Alpen Soft?", "find_contact", {"name": "Alpen Soft"})
    assert "Murgasse 4" in answer.answer


def test_a_detail_that_the_model_made_up_never_reaches_the_card(ask):
    marks = {"do": "add", "name": "Falk", "city": "Kiel"}
    replies = {**marks, "postcode": "24103"}, marks
    [card] = ask("Add Falk AG in Kiel, a@example.org", "save_contact", *replies).proposals
    assert [card.payload[key] for key in ("name", "city", "postcode", "email")] == [
        "Falk AG",
        "Kiel",
        "",
        "a@example.org",
    ]
    assert doubts(card) == set()


@pytest.mark.parametrize(
    ("request_", "marks"),
    [
        ("What is Alpen Soft's address?", {"name": "Alpen Soft's"}),
        ("What is the address of Alpen Soft?", {}),
        ("Wo sitzt die Firma Alpen Soft?", {"town": "Firma Alpen Soft"}),
    ],
)
def test_a_contact_is_found_however_the_model_quotes_it(ask, request_, marks):
    assert "Murgasse 4" in ask(request_, "find_contact", marks).answer


def test_a_follow_up_revises_the_waiting_contact(ask):
    first = ask("Add Falk AG", "save_contact", {"do": "add", "name": "Falk AG"})
    marks = {"do": "change", "terms": "two weeks"}
    [card] = ask("They pay in two weeks", "follow_up", marks, after=first).proposals
    assert (card.revision, card.payload["payment_days"]) == (2, 14)


def test_an_unclear_name_is_asked_about_and_the_choice_costs_no_model_call(firm, ask):
    marks = {"do": "change", "name": "Müller", "phone": "0431 55"}
    question = ask("Müller has the phone 0431 55", "save_contact", marks)
    assert question.proposals == []
    label = firm.office.contacts.get("Müller Bau AG").label
    assert label in question.answer
    [card] = firm.office.ask(label, question.conversation).proposals
    assert (card.payload["before"]["name"], card.payload["after"]["phone"]) == (
        "Müller Bau AG",
        "0431 55",
    )
    assert doubts(card) == set()


def test_a_payment_finds_its_invoice_by_the_amount_or_asks(firm, ask):
    first, second = firm.bill(100), firm.bill(1000)
    firm.wait(3)
    marks = {"is": "news", "from": "Müller GmbH", "amount": "1.190", "day": "gestern"}
    [card] = ask("Müller GmbH hat gestern 1.190 € überwiesen", "record_payment", marks).proposals
    assert (card.payload["invoice"], card.payload["paid_on"]) == (second, "2026-03-04")
    question = ask("Müller GmbH has paid", "record_payment", {"is": "news", "from": "Müller GmbH"})
    [card] = firm.office.ask(first, question.conversation).proposals
    assert (card.payload["invoice"], card.payload["amount"]) == (first, "119.00")
    assert firm.books.payments() == []


def test_an_unknown_invoice_number_is_not_taken_for_the_customers_only_invoice(firm, ask):
    firm.bill(100)
    answer = ask(
        "Müller GmbH paid RE-2026-0077", "record_payment", {"is": "news", "from": "Müller GmbH"}
    )
    assert answer.proposals == []
    assert "RE-2026-0077" in answer.answer


def test_a_reminder_is_written_by_code_and_only_for_what_is_overdue(firm, ask):
    number, marks = firm.bill(100), {"kind": "reminder", "to": "Müller GmbH"}
    assert "not due until" in ask("Remind the Müller GmbH", "mail_contact", marks).answer
    firm.wait(20)
    [card] = ask("Remind the Müller GmbH", "mail_contact", marks).proposals
    assert card.payload["to"] == ["kasse@mueller.example.org"]
    assert all(part in card.payload["body"] for part in (number, "119,00", IBAN))


def test_an_invoice_is_not_sent_to_another_customer(firm, ask):
    number = firm.bill(100)
    answer = ask(f"Send {number} to Alpen", "mail_contact", {"kind": "invoice", "to": "Alpen"})
    assert answer.proposals == []
    assert "went to Müller GmbH" in answer.answer


def test_figures_and_names_that_the_model_adds_to_a_mail_are_findings(ask):
    text = {"subject": "Termin", "text": "Herr Vogel kommt am 12. Mai um 15 Uhr."}
    marks = {"kind": "text", "to": "Alpen"}
    [card] = ask(
        "Schreib Alpen, wir kommen am 12. Mai", "mail_contact", marks, text, text
    ).proposals
    assert doubts(card) == {"unfounded-figure", "letter-unfounded"}
    figure, name = (finding.message for finding in card.origin.checks[0].findings)
    assert ("15" in figure, "12" in figure, "Vogel" in name) == (True, False, True)


def test_asking_whether_someone_has_paid_records_no_payment(firm, ask, model):
    number = firm.bill(100)
    model.will_say({"tools": ["record_payment"]}, {"is": "question"}, {"show": "list"})
    answer = firm.office.ask("Did Müller GmbH pay?")
    assert ([tool.name for tool in answer.tools], answer.proposals) == (["crm_data_analyst"], [])
    assert number in answer.answer


def test_an_order_to_transfer_money_is_declined(ask):
    answer = ask("Pay Müller GmbH 100 euros", "record_payment", {"is": "order to pay"})
    assert (answer.proposals, "cannot transfer" in answer.answer) == ([], True)
