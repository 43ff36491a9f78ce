"""A backup of a running installation: one snapshot, which holds up nobody."""

from pathlib import Path

from vieraugen.core import audit
from vieraugen.core.context import Context
from vieraugen.core.roles import ALL
from vieraugen.services.backup import settings_file
from vieraugen.services.backup.history import backups
from vieraugen.store.backup import archive
from vieraugen.store.backup.archive import Advance, Label, Manifest


def back_up(ctx: Context, file: Path, advance: Advance) -> Manifest:
    manifest = snapshot(ctx, file, advance)
    with ctx.store.write() as db:
        db.execute(backups.insert().values(taken_at=manifest.label.taken_at, taken_by=ctx.actor.id))
    return manifest


def snapshot(ctx: Context, file: Path, advance: Advance) -> Manifest:
    # The file holds every desk's records, and the firm's passwords.
    ctx.require(ALL, "administer")
    ctx.jobs.prepare()
    with ctx.store.read() as db:
        label = Label(
            taken_at=ctx.now(),
            taken_by=ctx.actor.id,
            jobs=ctx.jobs.unfinished(db),
            audit_intact=audit.verify(db).ok,
            settings_file=settings_file.portable(ctx.settings.home),
        )
        return archive.write(db, file, label, advance)
