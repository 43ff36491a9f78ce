"""The claims desk in the browser."""

from fastapi import APIRouter

from vieraugen.desks.claims.triage import pages as mail
from vieraugen.desks.claims.web import claims, imports, reports
from vieraugen.surfaces.web.shell import Link

NAV = [
    mail.LINK,
    Link("nav.claims", "/claims", "nav.claims_desk"),
    Link("nav.claims_work", "/claims/work", "nav.claims_desk"),
    Link("nav.claims_reports", "/claims/reports", "nav.claims_desk"),
]

router = APIRouter()
router.include_router(claims.router)
router.include_router(imports.router)
router.include_router(reports.router)
router.include_router(mail.router)
