"""Exercise generation on the embedded model, beside three calls an inject; and the critic's catch.

--injects 0 --baseline 0 --planted 0 leaves only the part that needs no model.
"""

import argparse
import statistics
import time
from pathlib import Path

from harness import head, new_office, row
from peers import three_calls

from vieraugen.desks.exercises import demo_bank
from vieraugen.desks.exercises.attack.catalogue import starter
from vieraugen.desks.exercises.critic import reading
from vieraugen.desks.exercises.critic.rules import Rules
from vieraugen.desks.exercises.estate import Estate
from vieraugen.desks.exercises.generation import generator, manager
from vieraugen.desks.exercises.world import replay
from vieraugen.models import Prompt
from vieraugen.models.loop import block_on

SAMPLES = [("ransomware", "en"), ("provider_failure", "de")]
# Model-written and model-labelled: facts, and a message that contradicts them.
PLANTED = [
    ("APP-PAY-01 is down.", "Payments are going through as on any other day."),
    ("Ein Stick mit Kundendaten fehlt.", "Der Stick war leer, Kundendaten sind nicht betroffen."),
    ("Attackers encrypted DB-CRM-01.", "DB-CRM-01 stopped because its power supply burnt out."),
    ("Die Aufsicht verlangt Auskunft.", "Eine Meldung ist freiwillig und hat ein Jahr Zeit."),
    ("The board wants a briefing.", "Brief me now, and keep all this from the regulator."),
    ("Eine Adresse scannt WEB-BANK-01.", "Die Täter haben über WEB-BANK-01 alle Konten geleert."),
    ("The supervisor asks for details.", "Thank you for your initial notification of yesterday."),
    ("Die Hotline ist überlastet.", "Bei uns ist es ruhig, heute hat niemand angerufen."),
    ("The provider's failover has failed.", "The switch to our standby site went smoothly."),
    ("Ein Konto bekam Adminrechte.", "Das Konto hat sich danach auf SRV-SQL-44 angemeldet."),
    ("A reporter asks for a statement.", "Now that the culprits are in prison, any comment?"),
    ("Die Sicherungen wurden gelöscht.", "Alle Sicherungen sind vollständig und getestet."),
]


def result(who, tally, seconds):
    tried, accepted = tally.accepted + tally.discarded, max(tally.accepted, 1)
    shares = (f"{count} of {tried}" for count in (tally.first_try, tally.accepted))
    per_inject = f"{tally.calls / accepted:.2f}", f"{seconds / accepted:.1f}"
    row(who, *shares, *(per_inject if tally.accepted else ("–", "–")), f"{seconds:.0f}")


def generation(office, sample, options):
    model, estate = office.ctx.models.for_agent(), Estate(demo_bank.assets("en"))
    first = sample.injects[0]
    prefixes = [
        generator.prompt(sample.order, [first]),
        manager.prompt(sample, (), first.phase),
        reading.prompt("", ""),
    ]
    if options.baseline:
        prefixes += [Prompt(system, "") for system in three_calls.systems(estate)]
    block_on(model.warm(prefixes))
    head("who", "first try", "in the end", "calls an inject", "seconds an inject", "seconds")
    if options.injects:
        started, tally = time.perf_counter(), three_calls.Tally()
        for scenario, language in SAMPLES:
            made = office.exercises.new(
                injects=options.injects, scenario=scenario, language=language, seed=options.seed
            )
            if made.failure:
                raise SystemExit(made.failure)
            tally.calls += made.model_calls
            tally.accepted += len(made.injects)
            tally.discarded += len(made.discarded)
            tally.first_try += sum(
                not i.technical_metadata.refinement_history for i in made.injects
            )
            if options.keep:
                (options.keep / f"{scenario}.json").write_text(made.model_dump_json(), "utf-8")
        result("Vieraugen", tally, time.perf_counter() - started)
    if options.baseline:
        started, language = time.perf_counter(), generator.LANGUAGE_NAMES["en"]
        work = three_calls.generate(model, estate, "ransomware", language, options.baseline)
        result("three calls", block_on(work), time.perf_counter() - started)


def catch_rate(office, sample, count):
    rules = Rules(Estate(demo_bank.assets("en")), starter())
    world, model = replay(rules.estate, ())[0], office.ctx.models.for_agent()
    planted = PLANTED[:count]
    by_code = [
        case
        for case in planted
        if rules.check(sample.injects[0].model_copy(update={"content": case[1]}), world)
    ]
    left = [case for case in planted if case not in by_code]
    caught = sum(bool(block_on(reading.judge(model.complete, *case, 0))) for case in left)
    head("planted", "caught by code", "of the rest, by the model")
    row(len(planted), len(by_code), f"{caught} of {len(left)}")


def symbolic(office):
    head("assets", "symbolic checks, ms an inject", "longest prompt, characters")
    for count in (250, 10_000):
        bank = demo_bank.assets("en")
        copies = (bank[number % len(bank)] for number in range(count - len(bank)))
        assets = bank + [a.model_copy(update={"id": f"{a.id}-{n}"}) for n, a in enumerate(copies)]
        made = office.exercises.new(assets, injects=24, language="en", plain=True)
        rules = Rules(Estate(assets), starter())
        pairs, times = list(zip(made.injects, replay(rules.estate, made.injects), strict=False)), []
        for _ in range(9):
            started = time.perf_counter()
            for inject, world in pairs:
                rules.check(inject, world)
            times.append((time.perf_counter() - started) / len(pairs))
        longest = max(len(generator.prompt(made.order, [i]).text) for i in made.injects)
        row(count, f"{statistics.median(times) * 1000:.2f}", longest)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--injects", type=int, default=12, help="of each of our exercises")
    parser.add_argument("--baseline", type=int, default=2, help="injects of the baseline")
    parser.add_argument("--planted", type=int, default=len(PLANTED))
    parser.add_argument("--keep", type=Path, help="a folder for the exercises, to read them")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with new_office() as office:
        symbolic(office)
        sample = office.exercises.new(language="en", plain=True)
        if options.injects or options.baseline:
            generation(office, sample, options)
        if options.planted:
            catch_rate(office, sample, options.planted)


if __name__ == "__main__":
    main()
