"""Chat requests on the embedded model, beside stock `langgraph-supervisor`.

The requests are taken at even steps from the tuning half of `model check`: those of one message
with one answer, which start no long work. Each side works on its own copy of the demo data.
"""

import statistics
import sys
import time
from dataclasses import replace

from harness import VIERAUGEN, head, medians, ms, new_office, output_of, row, scratch
from peers import stock_supervisor

from vieraugen import Office
from vieraugen.assistant.routing import routing_prompt
from vieraugen.evaluation import cases
from vieraugen.evaluation.judging import judge
from vieraugen.evaluation.sandbox import Sandbox
from vieraugen.models import ScriptedModel
from vieraugen.models.loop import block_on
from vieraugen.opening import fill_with_demo

SAMPLE = 9
T1 = "Zeig mir die letzten 5 Claims"


def sample():
    kinds = {"question", "draft", "payment", "contact", "mail", "issued", "letter"}
    plain = [case for case in cases.shipped("tuning") if case.kind in kinds]
    return cases.choose([case for case in plain if len(case.messages) == 1], (), (), SAMPLE)


def states_the_result(case, said):
    """The peer's tool does what ours does. But do its agents pass the rows and figures on?"""
    plain = said.replace(".", "").replace(",", "")
    wanted = (
        [*(cells[0] for cells in right.rows), *right.says, *(str(int(f)) for f in right.figures)]
        for right in case.right
    )
    return any(all(w.replace(".", "").replace(",", "") in plain for w in words) for words in wanted)


def side_by_side(office, sandbox):
    models, ratios = office.ctx.models, []
    model, tools = models.for_agent(), office.ctx.registry.tools
    ours = [routing_prompt(office.ctx.registry), *(p for t in tools.values() for p in t.prompts())]
    block_on(model.warm([*ours, *stock_supervisor.prompts(office.ctx)]))
    sandbox.attempt(cases.shipped("tuning")[1], models)
    head("request", "calls", "stock", "seconds", "stock", "times as fast", "right", "stock")
    for case in sample():
        attempt = sandbox.attempt(case, models)
        report = attempt.last.report
        with sandbox.fresh() as ctx:
            ctx, started = replace(ctx, models=models, language=case.language), time.perf_counter()
            tool = tools[report.tools[0].name]
            said, usage = stock_supervisor.ask(ctx, model, case.messages[0], tool)
            theirs = time.perf_counter() - started
        ratios.append(theirs / (report.ms / 1000))
        right = judge(case, attempt).right
        verdicts = right, right and states_the_result(case, said)
        times = (f"{figure:.1f}" for figure in (report.ms / 1000, theirs, ratios[-1]))
        row(
            case.id,
            report.model_calls,
            len(usage),
            *times,
            *("yes" if v else "no" for v in verdicts),
        )
    print(f"\nMedian: {statistics.median(ratios):.1f} times as fast.")


def on_the_required_route():
    """Both follow T1's route, claims agent then general agent, whatever a real model would do."""
    marks = {"show": "list", "sort": "newest", "limit": "5"}
    model = ScriptedModel({"tools": ["claims"]}, marks)
    with new_office(model=model, search_by_meaning=False) as office:
        fill_with_demo(office.ctx)
        answer = office.ask(T1)
        told, tool = {"answer": answer.answer}, office.ctx.registry.tools[answer.tools[0].name]
        to_claims, to_general = ({"tool": f"transfer_to_{agent}"} for agent in answer.route)
        model.will_say(to_claims, marks, told, to_general, told, told)
        _, usage = stock_supervisor.ask(office.ctx, model, T1, tool)
    head(f"{T1}, scripted", "calls", "prompt tokens", "written tokens")
    row("Vieraugen", answer.model_calls, answer.prompt_tokens, answer.written_tokens)
    tokens = sum(u.prompt_tokens for u in usage), sum(u.written_tokens for u in usage)
    row("stock", len(usage), *tokens)


def start_up():
    ours, theirs = medians(
        lambda: output_of(*VIERAUGEN, "--help"),
        lambda: output_of(sys.executable, "-c", "import langgraph.graph"),
        rounds=7,
    )
    print(f"\n`vieraugen --help`: {ms(ours)}; `import langgraph.graph`: {ms(theirs)}")


if __name__ == "__main__":
    if "--scripted" not in sys.argv:
        with scratch() as folder, Office.open(folder / "home") as office:
            side_by_side(office, Sandbox(office.ctx.settings, folder))
    on_the_required_route()
    start_up()
