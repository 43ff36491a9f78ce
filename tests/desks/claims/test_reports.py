import io
from pathlib import Path

import pypdfium2
import pytest
from python_calamine import CalamineWorkbook

from tests.support.postgres import on_both_databases
from vieraugen import Office
from vieraugen.desks.claims.reports import saved
from vieraugen.errors import Refused
from vieraugen.services.query import Query

HOSTILE = "<script>x</script> #panic() =1+1"
TABLE = f"""claim_number,status,received_at,estimated_cost,claimant_name,assignee
A-1,Eingegangen,2026-03-01,100.10,{HOSTILE},<b>Nord
A-2,Abgelehnt,2026-03-05,7000.00,Horn,Süd
A-3,In Prüfung,2026-04-02,1250.20,=Falk,Süd
"""
T3 = "Erstelle einen HTML‑Report zu offenen Schadenfällen."
OPEN = {"show": "list", "only": ["offenen"]}


def files(ctx, number=1):
    with ctx.store.read() as db:
        html, pdf, xlsx = (Path(path).read_bytes() for path in saved.load(db, number).files(ctx))
    text = " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(pdf))
    book = CalamineWorkbook.from_filelike(io.BytesIO(xlsx))
    sheets = [book.get_sheet_by_index(i, load_merged_cells=False).to_python() for i in (0, 1)]
    return html.decode(), text, sheets


@on_both_databases
def test_t3_takes_its_route_and_every_format_has_the_querys_figures(office, ctx, model, bring):
    bring(TABLE)
    model.will_say({"tools": ["claims", "report"]}, OPEN)
    answer = office.ask(T3)
    assert answer.route == ["claims_data_agent", "report_agent", "general_agent"]
    assert answer.model_calls == 2
    html, pdf, (overview, claims) = files(ctx)
    assert "1.350,30" in html and "1.350,30" in pdf and "<svg" in html
    assert 1350.3 in [cell for row in overview for cell in row]
    assert [row[0] for row in claims[1:]] == ["A-3", "A-1"]
    assert "A-2" not in html + pdf


def test_single_agent_mode_makes_the_same_report(ctx, model, bring):
    bring(TABLE)
    model.will_say({"tools": ["report"]}, {"show": "list", "only": ["HTML‑Report", "offenen"]})
    with Office.open(model=model, disable_supervisor=True) as alone:
        assert alone.ask(T3).route == ["general_agent"]
    assert "1.350,30" in files(ctx)[0]


def test_users_text_stays_text_and_the_html_loads_nothing(ctx, bring):
    bring(TABLE)
    saved.make(ctx, Query())
    html, pdf, (_, claims) = files(ctx)
    assert not any(part in html for part in ("<script", "<b>", "src=", "href=", "url("))
    assert "#panic()" in pdf
    assert {HOSTILE, "=Falk"} <= {cell for row in claims for cell in row}


def test_a_limit_narrows_every_figure(ctx, bring):
    bring(TABLE)
    assert saved.make(ctx, Query(sort="highest", limit=2)).claims == 2
    assert "8,250.20" in files(ctx)[0]


def test_no_claims_make_no_report(ctx):
    with pytest.raises(Refused, match="no report"):
        saved.make(ctx, Query())


def test_the_general_agent_has_its_four_tools_and_gets_excel_on_demand(
    office, ctx, model, bring, cli
):
    general = {tool.name for tool in ctx.registry.tools.values() if tool.general}
    assert general == {
        "cap_cqn_read",
        "cap_claims_list_summary",
        "reporting_list_reports",
        "fs_write_report_html",
    }
    bring(TABLE)
    assert cli("claims", "report", "--status", "open", "--json").lines[0]["claims"] == 2
    model.will_say({"tools": ["reporting_list_reports"]}, {"tools": ["cap_claims_list_summary"]})
    assert "Eingegangen / In Prüfung" in office.ask("Which reports do we have?").answer
    assert "€7,000.00" in office.ask("Give me an overview of the claims").answer
    model.will_say({"tools": ["claims", "excel"]}, OPEN)
    exported = office.ask("Die offenen Fälle bitte als Excel").answer.splitlines()[-1]
    sheet = CalamineWorkbook.from_path(exported).get_sheet_by_index(0, load_merged_cells=False)
    assert sheet.height == 3
