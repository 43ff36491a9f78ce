"""`vieraugen exercise …`, `vieraugen assets …` and `vieraugen attack …`"""

import typer

from vieraugen.desks.exercises.attack.commands import attack
from vieraugen.desks.exercises.generation.commands import generating
from vieraugen.desks.exercises.inventory.commands import assets
from vieraugen.desks.exercises.play.commands import playing

app = typer.Typer()
exercise = typer.Typer(help="Generate, edit and export crisis exercises.", no_args_is_help=True)
exercise.add_typer(generating)
exercise.add_typer(playing)
app.add_typer(exercise, name="exercise")
app.add_typer(assets, name="assets")
app.add_typer(attack, name="attack")
