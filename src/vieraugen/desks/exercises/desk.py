"""What the exercises desk hands to the office."""

from pathlib import Path

from vieraugen.core.context import Context
from vieraugen.core.desk import Desk
from vieraugen.core.steps import Step, has_rows
from vieraugen.desks.exercises import demo_bank
from vieraugen.desks.exercises.estate import assets, changing_assets
from vieraugen.desks.exercises.generation import jobs
from vieraugen.desks.exercises.generation.tool import NewExercise
from vieraugen.desks.exercises.play.demo import play_through
from vieraugen.desks.exercises.play.release import ReleaseExercise
from vieraugen.desks.exercises.profile import Profile
from vieraugen.desks.exercises.python import Exercises
from vieraugen.desks.exercises.share import SHARES


def _demo(ctx: Context) -> None:
    with changing_assets(ctx) as listed:
        listed += demo_bank.assets(ctx.language)
    demo_bank.profile(ctx.language).save(ctx)
    play_through(ctx, Exercises(ctx).new(scenario="provider_failure", injects=8, plain=True))
    Exercises(ctx).new(scenario="ransomware", injects=14, reserves=2, seed=1, plain=True)


desk = Desk(
    "exercises",
    actions=[ReleaseExercise()],
    tools=[NewExercise()],
    jobs={jobs.JOB: jobs.work},
    preferences=[Profile],
    shares=list(SHARES),
    demo=_demo,
    steps=[Step("assets", "optional", "/assets", has_rows(assets))],
    phrasings=Path(__file__).with_name("phrasings.toml"),
)
