"""`office.mail`."""

from collections.abc import Sequence
from pathlib import Path

from vieraugen.core.context import Context
from vieraugen.desks.claims.triage import background, sorting
from vieraugen.desks.claims.triage.results import Triage
from vieraugen.services.mail import fetching, mailbox
from vieraugen.services.mail.fetching import State
from vieraugen.services.mail.mailbox import Imported, Mail


class Mailbox:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx

    def import_files(self, *files: str | Path) -> Sequence[Imported]:
        """One result for each .eml or .msg file; one that cannot be read has an `error`."""
        from vieraugen.services.mail import intake

        return [*intake.import_files(self._ctx, map(Path, files))]

    def fetch(self) -> Sequence[State]:
        """One result for each mailbox in the settings; one that failed has an `error`."""
        return fetching.fetch(self._ctx)

    def get(self, id: int) -> Mail:
        with self._ctx.store.read() as db:
            return mailbox.load(db, id)

    def triage(self, *ids: int) -> Sequence[Triage]:
        """These mails, or else all that have not been triaged."""
        with self._ctx.store.read() as db:
            chosen = ids or background.untriaged(db)
        return [sorting.triage(self._ctx, mail_id) for mail_id in chosen]

    def list(self, search: str = "", limit: int | None = None) -> list[Mail]:
        """Newest first."""
        with self._ctx.store.read() as db:
            return mailbox.newest(db, mailbox.containing(search.split()), limit=limit)
