"""The model's download and preparation, as lines on standard error."""

from concurrent.futures import wait

from vieraugen.assistant import chat
from vieraugen.core.context import Context
from vieraugen.errors import VieraugenError
from vieraugen.models.loop import submit
from vieraugen.surfaces.cli.shell import tell
from vieraugen.texts import say


class ModelProgress:
    """Prints a line for each stage and each twentieth of it, so a log file stays readable."""

    def __init__(self, ctx: Context) -> None:
        self._ctx, self._model = ctx, ctx.models.for_agent()
        self._told: object = None

    def report(self) -> None:
        readiness = self._model.readiness()
        if readiness.state != "preparing" or not readiness.message or readiness.fraction is None:
            return
        step = int(readiness.fraction * 20)
        if step != self._told:
            self._told = step
            tell(f"[{'#' * step:20}] {readiness.message(self._ctx.language)}", err=True)


def warm_up(ctx: Context) -> bool:
    progress, warming = ModelProgress(ctx), submit(chat.warm(ctx))
    model, announced = ctx.models.for_agent(), False
    while not wait([warming], timeout=0.5).done:
        progress.report()
        if not announced and model.name.startswith("local:") and model.readiness().state == "ready":
            tell(say("cli.model_reading"), err=True)
            announced = True
    try:
        warming.result()
    except VieraugenError as error:
        tell(error.text, err=True)
        return False
    tell(model.readiness().message or say("cli.model_ready", model=model.name), err=True)
    return True
