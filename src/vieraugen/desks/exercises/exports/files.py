"""An exercise as a file, in any of its formats."""

from pydantic_core import to_json

from vieraugen.core.context import Context
from vieraugen.desks.exercises import records
from vieraugen.desks.exercises.critic import log
from vieraugen.desks.exercises.dora.assessment import assess
from vieraugen.desks.exercises.dora.coverage import coverage
from vieraugen.desks.exercises.estate import Estate
from vieraugen.desks.exercises.exports import Format, attack, handbooks
from vieraugen.desks.exercises.exports.documents import pdf
from vieraugen.desks.exercises.exports.msel import msel
from vieraugen.errors import Refused
from vieraugen.services.documents import File
from vieraugen.services.tables.writing import XLSX
from vieraugen.texts import say

PDF = "application/pdf"


def export(ctx: Context, exercise_id: int, format: Format) -> File:
    """In the exercise's own language."""
    with ctx.store.read() as db:
        exercise, estate = records.load(db, exercise_id), records.load_estate(db, exercise_id)
        if format == "critic-log":
            return File(log.FILE_NAME, "text/markdown", log.markdown(db, exercise_id).encode())
    if not exercise.injects:
        raise Refused("exercise_export.empty")
    name, language = f"exercise-{exercise.id}-{format}", exercise.order.language
    match format:
        case "msel":
            return File(f"{name}.xlsx", XLSX, msel(exercise, estate))
        case "handbook":
            return File(f"{name}.pdf", PDF, pdf(handbooks.handbook(exercise, estate), language))
        case "guide":
            return File(f"{name}.pdf", PDF, pdf(handbooks.guide(exercise, estate), language))
        case "json":
            content = _whole(exercise, estate)
        case "navigator":
            content = attack.navigator_layer(exercise)
        case "attack-flow":
            content = attack.attack_flow(exercise, estate, ctx.now())
    return File(
        f"{name.removesuffix('-json')}.json", "application/json", to_json(content, indent=2)
    )


def _whole(exercise: records.Exercise, estate: Estate) -> dict[str, object]:
    language = exercise.order.language
    found = assess(exercise.profile, estate, exercise.injects, exercise.starts_at)
    dora = {
        "major": found.classification.major,
        "major_minute": found.major_minute,
        "aware_minute": found.aware_minute,
        "thresholds": [
            {"minute": minute, "article": threshold.article, "text": threshold.text(language)}
            for minute, threshold in found.thresholds
        ],
        "deadlines": found.deadlines(),
        "assumptions": [text(language) for text in found.assumptions],
        "coverage": coverage(exercise.injects),
    }
    marking = say("exercise_export.mark")(language)
    return {"marking": marking, **dict(exercise), "dora": dora, "assets": list(estate)}
