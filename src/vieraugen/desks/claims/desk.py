"""What the claims desk hands to the office."""

from pathlib import Path

from vieraugen.core.desk import Desk
from vieraugen.core.steps import Step, has_rows
from vieraugen.desks.claims import demo, records
from vieraugen.desks.claims.actions import CreateClaim, UpdateClaim
from vieraugen.desks.claims.changing import ChangeClaim
from vieraugen.desks.claims.dataset import claims_query
from vieraugen.desks.claims.imports.odata import ClaimsService
from vieraugen.desks.claims.reports import tools as reports
from vieraugen.desks.claims.share import SHARES
from vieraugen.desks.claims.triage.desk import add_triage
from vieraugen.desks.claims.websearch.brave import SearchWeb, WebSearchSettings, WebSearchTool

desk = Desk(
    "claims",
    tools=[claims_query, ChangeClaim(), *reports.TOOLS, WebSearchTool()],
    actions=[CreateClaim(), UpdateClaim(), SearchWeb()],
    preferences=[ClaimsService, WebSearchSettings],
    plans={
        **reports.PLANS,
        "Zeig die Post von gestern und die abgelehnten Fälle": ["read_mail", claims_query.name],
    },
    planned_only=[reports.WriteReport.agent],
    suggestions=["suggestion.latest_claims", "suggestion.claims_report"],
    shares=list(SHARES),
    demo=demo.fill,
    steps=[Step("claims", "optional", "/claims/import", has_rows(records.claims))],
    phrasings=Path(__file__).with_name("phrasings.toml"),
)
add_triage(desk)
