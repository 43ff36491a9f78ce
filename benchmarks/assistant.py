"""Questions about claims on the embedded model, beside stock `langgraph-supervisor`."""

import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from peers import stock_supervisor

from vieraugen import Office
from vieraugen.assistant.planning import by_cue, planning_prompt
from vieraugen.models import ScriptedModel
from vieraugen.models.loop import block_on

CLAIMS = Path(__file__).parents[2] / "shared" / "data" / "claims" / "insurance_claims.csv"
MAPPING = {"estimated_cost": "total_claim_amount", "received_at": "incident_date"}
T1 = "Zeig mir die letzten 5 Claims"
SUM = "Wie hoch ist die Summe aller Schäden?"


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def is_right(answer, expected):
    plain = re.sub(r"(?<=\d)[.,](?=\d{3})", "", answer)
    return "yes" if all(part in plain for part in expected) else "no"


def on_the_embedded_model(office):
    ctx, model = office.ctx, office.ctx.models.for_agent()
    ours = [planning_prompt(ctx.registry), *by_cue(ctx.registry.tools.values())["claims"].prompts()]
    block_on(model.warm([*ours, *stock_supervisor.prompts(ctx)]))
    office.ask("Wie viele Schäden gibt es?")
    claims = office.claims.list()
    expected = {
        T1: [claim.claim_number for claim in claims[:5]],
        SUM: [str(int(sum(claim.estimated_cost for claim in claims)))],
    }
    row("request", "who", "calls", "prompt tokens", "written tokens", "seconds", "right")
    row(*["---"] * 7)
    for request, parts in expected.items():
        started = time.perf_counter()
        answer = office.ask(request)
        seconds = f"{time.perf_counter() - started:.1f}"
        used = answer.model_calls, answer.prompt_tokens, answer.written_tokens
        row(request, "Vieraugen", *used, seconds, is_right(answer.answer, parts))

        started = time.perf_counter()
        text, usage = stock_supervisor.ask(ctx, model, request)
        seconds = f"{time.perf_counter() - started:.1f}"
        tokens = sum(u.prompt_tokens for u in usage), sum(u.written_tokens for u in usage)
        row(request, "stock", len(usage), *tokens, seconds, is_right(text, parts))


def on_the_required_route(home):
    """Both follow T1's route, claims agent then general agent, whatever a real model would do."""
    marks = {"show": "list", "sort": "newest", "limit": "5"}
    with Office.open(home, model=ScriptedModel({"tools": ["claims"]}, marks)) as office:
        answer = office.ask(T1)
        told = {"answer": answer.answer}
        to_claims, to_general = ({"tool": f"transfer_to_{a}"} for a in answer.route)
        script = ScriptedModel(to_claims, marks, told, to_general, told, told)
        _, usage = stock_supervisor.ask(office.ctx, script, T1)
    row(
        "T1, scripted",
        "Vieraugen",
        answer.model_calls,
        answer.prompt_tokens,
        answer.written_tokens,
        "",
        "",
    )
    tokens = sum(u.prompt_tokens for u in usage), sum(u.written_tokens for u in usage)
    row("T1, scripted", "stock", len(usage), *tokens, "", "")


def start_up():
    def median_ms(*command):
        times = []
        for _ in range(7):
            started = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True)
            times.append(time.perf_counter() - started)
        return round(statistics.median(times) * 1000)

    ours = median_ms(sys.executable, "-m", "vieraugen", "--help")
    theirs = median_ms(sys.executable, "-c", "import langgraph.graph")
    print(f"\n`vieraugen --help`: {ours} ms; `import langgraph.graph`: {theirs} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        with Office.open(home) as office:
            office.claims.import_file(CLAIMS, MAPPING)
            if "--scripted" not in sys.argv:
                on_the_embedded_model(office)
        on_the_required_route(home)
    start_up()
