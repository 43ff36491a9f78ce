"""`vieraugen exercise …` and `vieraugen assets …`"""

import typer

from vieraugen.desks.exercises.inventory.commands import assets
from vieraugen.desks.exercises.play.commands import playing

app = typer.Typer()
exercise = typer.Typer(help="Generate, edit and export crisis exercises.", no_args_is_help=True)
exercise.add_typer(playing)
app.add_typer(exercise, name="exercise")
app.add_typer(assets, name="assets")
