"""The plain way to write an exercise: a manager, a generator and a critic call for every inject.

It gets the same model, schema-bound replies, prompt cache, assets and symbolic rules as we do, and
up to two refinements. As there, the model critic is called only when the rules pass.
"""

from dataclasses import dataclass

from pydantic import ValidationError

from vieraugen.core.findings import errors_in
from vieraugen.desks.exercises.attack.catalogue import starter
from vieraugen.desks.exercises.critic.rules import Rules
from vieraugen.desks.exercises.injects import Inject, Modality, inject_id, offset_of
from vieraugen.desks.exercises.phases import Phase, next_phases
from vieraugen.desks.exercises.story.moves import moves
from vieraugen.desks.exercises.world import World
from vieraugen.errors import BadReply
from vieraugen.models import Prompt
from vieraugen.models.schemas import BOOLEAN, one_line, one_of, record, several, words

MANAGER = "You are a crisis management expert. Plan the next step of the exercise. Be brief. JSON."
GENERATOR = (
    "You are an incident response expert. Write the next inject of the exercise in two or three "
    "sentences. Use only the listed assets, and attack none that is offline. JSON."
)
CRITIC = (
    "You are a compliance and technology expert. Check the inject for logical consistency with "
    "the history, DORA compliance and causal validity. List only blocking errors. JSON."
)


@dataclass
class Tally:
    calls: int = 0
    accepted: int = 0
    first_try: int = 0
    discarded: int = 0


def systems(estate):
    """The assets stand in the prefix, so that the model reads them only once."""
    assets = ", ".join(asset.label for asset in estate)
    return f"{MANAGER}\nAssets: {assets}", f"{GENERATOR}\nAssets: {assets}", CRITIC


async def generate(model, estate, scenario, language, count):
    tally, world, history = Tally(), World(estate), []
    rules, (manager, generator, critic) = Rules(estate, starter()), systems(estate)

    async def ask(system, text, fields, temperature):
        tally.calls += 1
        schema = record(fields)
        prompt = Prompt(system, text, schema=schema, temperature=temperature, seed=tally.calls)
        return (await model.complete(prompt)).parsed(schema)

    async def attempt(state, plan, feedback):
        phase = Phase(plan["next_phase"])
        known = (starter()[move.technique] for move in moves().values() if move.technique)
        inside = "access" in world.facts
        technique = next((t for t in known if t.fits(phase) and inside == t.needs_access), None)
        fields = {"content": words(600, 50), "source": words(40), "target": words(40)}
        fields |= {"modality": one_of(Modality), "affected_assets": several(words(40), 3)}
        text = f"{state}\nPlan: {one_line(plan)}\nTTP: {technique and technique.name}\n{feedback}"
        written = await ask(generator, f"{text}Write in {language}.", fields, 0.8)
        assets = [asset.partition(" (")[0] for asset in written.pop("affected_assets")]
        inject = Inject(
            inject_id=inject_id(len(history) + 1),
            time_offset=offset_of(world.minute + 30),
            phase=phase,
            mitre_id=technique and technique.id,
            technical_metadata={"affected_assets": assets},
            facts=["access"],
            **written,
        )
        if errors := errors_in(rules.check(inject, world)):
            return inject, " ".join(error.message for error in errors)
        verdicts = ("logical_consistency", "dora_compliance", "causal_validity", "is_valid")
        fields = dict.fromkeys(verdicts, BOOLEAN) | {"errors": several(words(150), 2, least=0)}
        verdict = await ask(critic, f"{state}\nInject: {inject.content}", fields, 0.3)
        return inject, "" if verdict["is_valid"] else " ".join(verdict["errors"]) or "Invalid."

    for _ in range(count):
        state = f"Scenario: {scenario}. Phase: {world.phase}. Before: {' '.join(history[-2:])}"
        fields = {"next_phase": one_of(next_phases(world.phase)), "narrative": words(400)}
        fields |= {"key_events": several(words(80), 3), "affected_assets": several(words(40), 3)}
        try:
            plan = await ask(manager, state, fields | {"business_impact": words(200)}, 0.7)
        except BadReply:
            plan = {"next_phase": world.phase}
        fault = ""
        for tries in range(3):
            try:
                inject, fault = await attempt(state, plan, fault and f"Correct this: {fault}\n")
            except (BadReply, ValidationError) as error:
                fault = str(error)[:200]
            if not fault:
                tally.accepted += 1
                tally.first_try += tries == 0
                world = world.after(inject)
                history.append(inject.content)
                break
        else:
            tally.discarded += 1
    return tally
