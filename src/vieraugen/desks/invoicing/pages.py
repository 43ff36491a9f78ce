"""The invoicing desk's pages."""

from fastapi import APIRouter

from vieraugen.desks.invoicing.books import pages as books
from vieraugen.desks.invoicing.contacts import pages as contacts
from vieraugen.desks.invoicing.issuing import pages as issuing
from vieraugen.surfaces.web.shell import Link

router = APIRouter()
router.include_router(issuing.router)
router.include_router(contacts.router)
router.include_router(books.router)

NAV = [
    Link("nav.invoices", "/invoices", "nav.invoicing"),
    Link("nav.offers", "/offers", "nav.invoicing"),
    Link("nav.articles", "/articles", "nav.invoicing"),
    Link("nav.contacts", "/contacts", "nav.invoicing"),
    Link("nav.books", "/books", "nav.invoicing"),
]
