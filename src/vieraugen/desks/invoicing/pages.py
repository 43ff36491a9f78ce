"""The invoicing desk's pages."""

from fastapi import APIRouter

from vieraugen.desks.invoicing.books import pages as books
from vieraugen.desks.invoicing.contacts import pages as contacts
from vieraugen.desks.invoicing.issuing import pages as issuing
from vieraugen.desks.invoicing.library import pages as library
from vieraugen.desks.invoicing.receiving import pages as receiving
from vieraugen.surfaces.web.shell import Link

router = APIRouter()
router.include_router(issuing.router)
router.include_router(contacts.router)
router.include_router(books.router)
router.include_router(receiving.router)
router.include_router(library.router)

NAV = [
    Link("nav.invoices", "/invoices", "nav.invoicing"),
    Link("nav.bills", "/bills", "nav.invoicing"),
    Link("nav.offers", "/offers", "nav.invoicing"),
    Link("nav.articles", "/articles", "nav.invoicing"),
    Link("nav.contacts", "/contacts", "nav.invoicing"),
    Link("nav.books", "/books", "nav.invoicing"),
    Link("nav.documents", "/documents", "nav.invoicing"),
]
