"""A person's changes to a draft. After each, the symbolic critic checks the whole story again.

A change that breaks an inject is kept, and the inject marked "rejected": stories are mended in
several steps. Such an exercise cannot be released. With `revision`, a stale change is refused.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from vieraugen.core import audit
from vieraugen.core.context import Context
from vieraugen.core.records import parse
from vieraugen.core.usage import Metered
from vieraugen.desks.exercises import records
from vieraugen.desks.exercises.attack import catalogue
from vieraugen.desks.exercises.critic import log
from vieraugen.desks.exercises.critic.rules import Rules, judged
from vieraugen.desks.exercises.generation import generator
from vieraugen.desks.exercises.generation.composing import with_deadlines
from vieraugen.desks.exercises.generation.jobs import AGENT
from vieraugen.desks.exercises.injects import Inject, inject_id, offset_of
from vieraugen.desks.exercises.records import Exercise
from vieraugen.desks.exercises.world import World, replay
from vieraugen.errors import BadInput, ModelError, NotFound, Refused, StaleRevision
from vieraugen.models import Prompt, Reply
from vieraugen.models.loop import block_on
from vieraugen.store.database import Db
from vieraugen.texts import join

MOST_IN_A_DRAFT = 500
Revision = int | None


def change(
    ctx: Context, exercise_id: int, key: str, changes: Mapping[str, Any], revision: Revision = None
) -> Exercise:
    """`changes` are fields of an inject; `affected_assets` may stand among them."""

    def edit(injects: list[Inject]) -> None:
        index = _index(injects, key)
        injects[index] = _changed(injects[index], changes)

    return _edit(ctx, exercise_id, revision, f"change {key}", edit)


def move(
    ctx: Context,
    exercise_id: int,
    key: str,
    time_offset: str,
    later_follow: bool = True,
    revision: Revision = None,
) -> Exercise:
    def edit(injects: list[Inject]) -> None:
        index = _index(injects, key)
        shift = (
            _changed(injects[index], {"time_offset": time_offset}).minute - injects[index].minute
        )
        for each in range(index, len(injects) if later_follow else index + 1):
            moved = offset_of(injects[each].minute + shift)
            injects[each] = _changed(injects[each], {"time_offset": moved})

    return _edit(ctx, exercise_id, revision, f"move {key}", edit)


def remove(ctx: Context, exercise_id: int, key: str, revision: Revision = None) -> Exercise:
    def edit(injects: list[Inject]) -> None:
        del injects[_index(injects, key)]

    return _edit(ctx, exercise_id, revision, f"remove {key}", edit)


def add(
    ctx: Context, exercise_id: int, added: Sequence[Mapping[str, Any]], revision: Revision = None
) -> Exercise:
    """Each gets the next id and, if it names no phase, that of the story at its time."""

    def edit(injects: list[Inject]) -> None:
        number = max((int(inject.inject_id[4:]) for inject in injects), default=0)
        for values in added:
            number += 1
            inject = _parsed(
                {"phase": "INITIAL_INCIDENT", **values, "inject_id": inject_id(number)}
            )
            earlier = [other for other in injects if other.minute <= inject.minute]
            if earlier and "phase" not in values:
                phase = max(reversed(earlier), key=lambda other: other.minute).phase
                inject = inject.model_copy(update={"phase": phase})
            injects.append(inject)

    if len(added) > MOST_IN_A_DRAFT:
        raise BadInput("exercise.too_many", limit=MOST_IN_A_DRAFT)
    return _edit(ctx, exercise_id, revision, f"add {len(added)}", edit)


def regenerate(ctx: Context, exercise_id: int, key: str, revision: Revision = None) -> Exercise:
    """The model words the same event anew. If both critics do not pass it, the old text stays."""
    with ctx.store.read() as db:
        exercise = _draft(db, exercise_id, revision)
        rules = _rules(db, exercise)
    index, model = _index(exercise.injects, key), Metered(ctx, AGENT)
    old, calls = exercise.injects[index], 0
    if not old.narration:
        old = old.model_copy(update={"event": old.content, "narration": old.content})
    ctx.require("exercises", "propose")
    seed = (exercise.order.seed + exercise.revision) % 2**31

    async def ask(prompt: Prompt) -> Reply:
        nonlocal calls
        calls += 1
        return await model.complete(prompt)

    order = exercise.order.model_copy(update={"seed": seed, "plain": False, "mode": "thesis"})
    world = replay(rules.estate, exercise.injects[:index])[-1]
    refined = block_on(generator.Generator(ask, rules, order).write(old, world))
    with ctx.store.write() as db:
        log.append(ctx, db, exercise_id, (log.of_round(key, each) for each in refined.rounds))
    if not refined.passed:
        errors = join((finding.text for finding in refined.rounds[-1].errors), " ")
        raise ModelError("exercise.not_regenerated", inject=key, errors=errors)

    def edit(injects: list[Inject]) -> None:
        injects[index] = generator.with_history(refined.rounds, order.language)

    return _edit(ctx, exercise_id, exercise.revision, f"regenerate {key}", edit, calls)


def _edit(
    ctx: Context,
    exercise_id: int,
    revision: Revision,
    what: str,
    edit: Callable[[list[Inject]], None],
    calls: int = 0,
) -> Exercise:
    ctx.require_person()
    ctx.require("exercises", "propose")
    with ctx.store.write() as db:
        old = _draft(db, exercise_id, revision)
        injects, rules = list(old.injects), _rules(db, old)
        edit(injects)
        if len(injects) > MOST_IN_A_DRAFT:
            raise BadInput("exercise.too_many", limit=MOST_IN_A_DRAFT)
        checked, decisions = _check(old, injects, rules)
        new = old.model_copy(update={"injects": checked, "model_calls": old.model_calls + calls})
        new = new.model_copy(update={"injects": with_deadlines(new, rules.estate)})
        log.append(ctx, db, exercise_id, decisions)
        audit.record(ctx, db, "exercise.edited", f"exercise {exercise_id}", change=what)
        return records.save(db, new)


def _check(
    old: Exercise, injects: list[Inject], rules: Rules
) -> tuple[tuple[Inject, ...], list[log.Decision]]:
    world, checked, decisions = World(rules.estate), [], []
    before = {inject.inject_id: inject for inject in old.injects}
    for inject in sorted(injects, key=lambda inject: inject.minute):
        findings = tuple(rules.check(inject, world))
        inject = judged(inject, findings, old.order.language)
        passed = inject.status == "verified"
        if passed:
            world = world.after(inject)
        if inject != before.get(inject.inject_id):
            verdict: log.Verdict = "passed" if passed else "rejected"
            decisions.append(
                log.Decision(inject.inject_id, "edit", verdict, inject.content, findings)
            )
        checked.append(inject)
    return tuple(checked), decisions


def _changed(inject: Inject, changes: Mapping[str, Any]) -> Inject:
    changed = _parsed({**inject.model_dump(), **changes, "inject_id": inject.inject_id})
    if changed.content == inject.content:
        return changed
    # It is the person's inject now, and no longer bound to what its move requires.
    return changed.model_copy(update={"event": "", "narration": "", "move": ""})


def _parsed(values: dict[str, Any]) -> Inject:
    if "affected_assets" in values:
        metadata = dict(values.get("technical_metadata", {}))
        values["technical_metadata"] = metadata | {"affected_assets": values.pop("affected_assets")}
    return parse(Inject, {**values, "mitre_id": values.get("mitre_id") or None})


def _draft(db: Db, exercise_id: int, revision: Revision) -> Exercise:
    exercise = records.load(db, exercise_id)
    if exercise.state != "draft":
        key = "exercise.is_released" if exercise.state == "released" else "exercise.unfinished"
        raise Refused(key, id=exercise_id)
    if revision not in (None, exercise.revision):
        raise StaleRevision("exercise.stale", id=exercise_id)
    return exercise


def _rules(db: Db, exercise: Exercise) -> Rules:
    estate, profile = records.load_estate(db, exercise.id), exercise.profile
    return Rules(estate, catalogue.load(db), profile.firm, profile.supervisor)


def _index(injects: Sequence[Inject], key: str) -> int:
    ids = [inject.inject_id for inject in injects]
    if key not in ids:
        raise NotFound("exercise.no_inject", inject=key, known=join(ids))
    return ids.index(key)
