"""What `doctor` and the operations page look at."""

import shutil
from collections.abc import Iterator
from datetime import timedelta
from importlib.util import find_spec
from urllib.parse import urlsplit

from vieraugen.core import audit, cards
from vieraugen.core.context import Context
from vieraugen.core.findings import Finding
from vieraugen.core.preferences import HomeMarks
from vieraugen.core.roles import OFFICE
from vieraugen.core.worker import live_workers
from vieraugen.models.embedded.room import gigabytes
from vieraugen.services.backup.history import last_taken
from vieraugen.services.mail import fetching, trial
from vieraugen.services.mail.settings import MailError, MailSettings
from vieraugen.texts import say

_LOW_DISK = 10**9
_OLD_BACKUP = timedelta(days=2)


def glance(ctx: Context) -> list[Finding]:
    """What can be seen at once, without asking another machine."""
    ctx.require(OFFICE, "view")
    looks = (_storage, _model, _work, _backup, _address, _mail, _programs)
    return [finding for look in looks for finding in look(ctx)]


def examine(ctx: Context) -> list[Finding]:
    """Also reads the whole audit log, and logs in to the mail servers."""
    return [*glance(ctx), *_audit_chain(ctx), *_mail_servers(ctx)]


def _storage(ctx: Context) -> Iterator[Finding]:
    home = ctx.settings.home
    yield Finding.info("database", database=ctx.store.url)
    free = shutil.disk_usage(home).free
    disk = Finding.warning if free < _LOW_DISK else Finding.info
    yield disk("disk", home=home, free=gigabytes(free))
    with_secrets = [home / "vieraugen.toml"] if ctx.settings.database_url else []
    for file in [ctx.store.file] if ctx.store.is_sqlite else with_secrets:
        if file.exists() and file.stat().st_mode & 0o004 and file.parent.stat().st_mode & 0o001:
            yield Finding.warning("readable-by-all", file=file)


def _model(ctx: Context) -> Iterator[Finding]:
    model = ctx.models.for_agent()
    readiness = model.readiness()
    if model.name.startswith("local:") and not find_spec("xllamacpp"):
        yield Finding("model", "error", say("embedded.no_library"))
    elif readiness.message:
        failed = readiness.state == "failed"
        yield Finding("model", "error" if failed else "warning", readiness.message)
    else:
        yield Finding.info("model", model=model.name)


def _work(ctx: Context) -> Iterator[Finding]:
    workers = live_workers(ctx)
    yield Finding.info("workers", count=workers) if workers else Finding.warning("no-worker")
    with ctx.store.read() as db:
        unfinished, failed = cards.count(db, "approved"), cards.count(db, "failed")
    if unfinished:
        yield Finding.warning("unfinished-effects", count=unfinished)
    if failed:
        yield Finding.warning("failed-effects", count=failed)


def _backup(ctx: Context) -> Iterator[Finding]:
    with ctx.store.read() as db:
        taken, is_demo = last_taken(db), HomeMarks.load(db).demo
    if taken:
        report = Finding.warning if ctx.now() - taken > _OLD_BACKUP else Finding.info
        yield report("last-backup", when=taken)
    elif not is_demo:
        yield Finding.warning("no-backup")


def _address(ctx: Context) -> Iterator[Finding]:
    url = ctx.settings.public_url
    if not url:
        yield Finding.info("loopback-only")
        return
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/"):
        yield Finding.error("bad-public-url", url=url)
    elif parts.scheme == "http":
        yield Finding.warning("public-url-unencrypted", url=url)
    else:
        yield Finding.info("public-url", url=url)


def _mail(ctx: Context) -> Iterator[Finding]:
    with ctx.store.read() as db:
        settings, mailboxes = MailSettings.load(db), fetching.states(db)
    if not settings.route:
        yield Finding.info("no-mail-server")
    for state in mailboxes:
        yield Finding("mailbox", "warning" if state.error else "info", state.text)


def _programs(_ctx: Context) -> Iterator[Finding]:
    if not find_spec("embed_anything"):
        yield Finding.warning("no-embeddings")
    if not shutil.which("tesseract"):
        yield Finding.warning("no-tesseract")


def _audit_chain(ctx: Context) -> Iterator[Finding]:
    with ctx.store.read() as db:
        verdict = audit.verify(db)
    intact = say("audit.intact", entries=verdict.entries)
    yield Finding("audit", "info" if verdict.ok else "error", verdict.problem or intact)


def _mail_servers(ctx: Context) -> Iterator[Finding]:
    with ctx.store.read() as db:
        if not trial.is_set_up(ctx, db):
            return
    try:
        yield Finding("mail", "info", trial.try_servers(ctx))
    except MailError as error:
        yield Finding("mail", "error", error.text)
