"""What `doctor` looks at."""

import shutil
from importlib.util import find_spec

from vieraugen.core import cards
from vieraugen.core.context import Context
from vieraugen.core.findings import Finding
from vieraugen.models.embedded.room import gigabytes
from vieraugen.texts import say

_LOW_DISK = 10**9


def examine(ctx: Context) -> list[Finding]:
    with ctx.store.read() as db:
        stuck = cards.count(db, "approved", "failed")
    free = shutil.disk_usage(ctx.settings.home).free
    disk = Finding.warning if free < _LOW_DISK else Finding.info
    results = [
        Finding.info("database", database=ctx.store.url),
        disk("disk", home=ctx.settings.home, free=gigabytes(free)),
        _model(ctx),
    ]
    if stuck:
        results.append(Finding.warning("unfinished-effects", count=stuck))
    if not find_spec("embed_anything"):
        results.append(Finding.warning("no-embeddings"))
    if not shutil.which("tesseract"):
        results.append(Finding.warning("no-tesseract"))
    return results


def _model(ctx: Context) -> Finding:
    model = ctx.models.for_agent()
    readiness = model.readiness()
    if model.name.startswith("local:") and not find_spec("xllamacpp"):
        return Finding("model", "error", say("embedded.no_library"))
    if readiness.message:
        failed = readiness.state == "failed"
        return Finding("model", "error" if failed else "warning", readiness.message)
    return Finding.info("model", model=model.name)
