"""What the invoicing desk hands to the office."""

from pathlib import Path

from vieraugen.core.desk import Desk
from vieraugen.desks.invoicing import demo, first_steps, recurring
from vieraugen.desks.invoicing.articles import SaveArticle
from vieraugen.desks.invoicing.bank_account import ChangeAccount
from vieraugen.desks.invoicing.books import desk as books
from vieraugen.desks.invoicing.company import Company
from vieraugen.desks.invoicing.contacts import desk as contacts
from vieraugen.desks.invoicing.drafting import tools as drafting
from vieraugen.desks.invoicing.issuing.actions import CancelInvoice, IssueInvoice, MakeOffer
from vieraugen.desks.invoicing.issuing.chat.acting import ActOnInvoice
from vieraugen.desks.invoicing.issuing.chat.pricing import SaveArticleTool
from vieraugen.desks.invoicing.issuing.last_number import StateLastNumber
from vieraugen.desks.invoicing.issuing.schedules import StartRecurring, StopRecurring
from vieraugen.desks.invoicing.library.answering import SearchDocuments
from vieraugen.desks.invoicing.receiving import desk as receiving
from vieraugen.desks.invoicing.share import SHARES

desk = Desk(
    "invoicing",
    tools=[*drafting.TOOLS, ActOnInvoice(), SaveArticleTool()],
    actions=[
        IssueInvoice(),
        CancelInvoice(),
        MakeOffer(),
        SaveArticle(),
        StartRecurring(),
        StopRecurring(),
        StateLastNumber(),
        ChangeAccount(),
    ],
    preferences=[Company],
    periodic=[recurring.propose_due],
    shares=list(SHARES),
    demo=demo.fill,
    plans={"Show Alder's phone number and cancel R-31": ["find_contact", "act_on_invoice"]},
    suggestions=["drafting.suggestion"],
    steps=first_steps.STEPS,
    phrasings=Path(__file__).with_name("phrasings.toml"),
)
contacts.add_to(desk)
books.add_to(desk)
receiving.add_to(desk)
desk.tools.append(SearchDocuments())
