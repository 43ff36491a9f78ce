"""The operations pages: the installation's state, and time, tokens and cost per agent."""

from collections.abc import Sequence
from datetime import timedelta
from decimal import Decimal
from typing import Annotated, get_args

from fastapi import APIRouter, Query, Request, Response

from vieraugen.core import usage
from vieraugen.core.blocks import Table
from vieraugen.core.findings import Finding, Severity
from vieraugen.core.usage import Spent
from vieraugen.surfaces.operations import guide, health, probes
from vieraugen.surfaces.operations.prices import dollars
from vieraugen.surfaces.web.shell import Ctx, render
from vieraugen.texts import Text, label, money, say

public = probes.public
router = APIRouter()
router.include_router(guide.router)
_PERIODS = (1, 7, 30, 365)
_COLUMNS = ("agent", "model", "calls", "seconds", "average", "read", "cached", "written", "cost")


@router.get("/operations")
def state(request: Request, ctx: Ctx) -> Response:
    return _findings(request, health.glance(ctx))


@router.post("/operations")
def examine(request: Request, ctx: Ctx) -> Response:
    return _findings(request, health.examine(ctx))


def _findings(request: Request, findings: list[Finding]) -> Response:
    findings.sort(key=lambda finding: get_args(Severity).index(finding.severity))
    return render(request, "operations.html", findings=findings)


@router.get("/operations/usage")
def spending(
    request: Request, ctx: Ctx, days: Annotated[int, Query(ge=1, le=3660)] = 30
) -> Response:
    with ctx.store.read() as db:
        spent = usage.since(db, ctx.now() - timedelta(days=days))
    costs = [dollars(line) for line in spent]
    totals = {
        "calls": Decimal(sum(line.calls for line in spent)),
        "seconds": _seconds(sum(line.ms for line in spent)),
        "tokens": Decimal(sum(line.prompt_tokens + line.written_tokens for line in spent)),
        "cost": _cost(sum(filter(None, costs), Decimal(0))),
    }
    return render(
        request,
        "operations_usage.html",
        days=days,
        periods=_PERIODS,
        totals=totals,
        table=_table(spent, costs),
        unpriced=None in costs,
    )


def _table(spent: Sequence[Spent], costs: Sequence[Decimal | None]) -> Table:
    rows = [
        (
            label(f"usage.agent.{line.agent}", line.agent),
            line.model,
            Decimal(line.calls),
            _seconds(line.ms),
            _seconds(line.ms // max(line.calls, 1)),
            *map(Decimal, (line.prompt_tokens, line.cached_tokens, line.written_tokens)),
            "–" if cost is None else _cost(cost),
        )
        for line, cost in zip(spent, costs, strict=True)
    ]
    return Table.of((say(f"usage.{name}") for name in _COLUMNS), rows, range(2, len(_COLUMNS)))


def _seconds(ms: int) -> Decimal:
    return round(Decimal(ms) / 1000, 1)


def _cost(amount: Decimal) -> Text:
    return money(round(amount, 2 if amount >= 1 else 4), "USD")
