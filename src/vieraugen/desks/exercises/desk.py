"""What the exercises desk hands to the office."""

from vieraugen.core.context import Context
from vieraugen.core.desk import Desk
from vieraugen.desks.exercises import demo_bank, records
from vieraugen.desks.exercises.estate import save_assets
from vieraugen.desks.exercises.play.release import ReleaseExercise
from vieraugen.desks.exercises.profile import Profile

__all__ = ["desk", "records"]


def _demo(ctx: Context) -> None:
    save_assets(ctx, demo_bank.assets(ctx.language))
    demo_bank.profile(ctx.language).save(ctx)


desk = Desk(
    "exercises",
    actions=[ReleaseExercise()],
    preferences=[Profile],
    demo=_demo,
)
