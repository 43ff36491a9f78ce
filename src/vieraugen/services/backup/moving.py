"""Moves a home from SQLite to PostgreSQL."""

from pathlib import Path
from tempfile import TemporaryDirectory

from vieraugen.core.context import Context
from vieraugen.errors import Refused
from vieraugen.services.backup import restoring, settings_file, taking
from vieraugen.store.backup.archive import Advance, Archive, Manifest


def require_movable(source: Context, url: str) -> None:
    if not source.store.is_sqlite or not url.startswith(("postgresql", "postgres:")):
        raise Refused("move.wrong_way")
    restoring.require_no_worker(source)


def move(source: Context, target: Context, advance: Advance) -> Manifest:
    """Nothing can be written to the source meanwhile, so unlike a restore it leaves no doubt."""
    home = source.settings.home
    source.jobs.prepare()
    with source.store.write(), TemporaryDirectory(dir=home) as folder:
        file = Path(folder, "moving.zip")
        manifest = taking.snapshot(source, file, advance)
        with restoring.filled(target, Archive(file), advance):
            pass
        settings_file.change(home, {"database_url": target.settings.url})
    return manifest


def set_aside(database: Path) -> Path:
    """Renames the closed SQLite file, so that nothing goes on working in the old copy."""
    aside = database.with_name(f"{database.name}.moved")
    for suffix in ("", "-wal", "-shm"):
        if (part := Path(f"{database}{suffix}")).exists():
            part.replace(f"{aside}{suffix}")
    return aside
