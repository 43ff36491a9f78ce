"""The invoicing desk's pages."""

from fastapi import APIRouter

from vieraugen.desks.invoicing.issuing import pages as issuing
from vieraugen.surfaces.web.shell import Link

router = APIRouter()
router.include_router(issuing.router)

NAV = [
    Link("nav.invoices", "/invoices", "nav.invoicing"),
    Link("nav.offers", "/offers", "nav.invoicing"),
    Link("nav.articles", "/articles", "nav.invoicing"),
]
