"""Finds techniques by phase and by meaning, through the shared search."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

from vieraugen.core.context import Context
from vieraugen.desks.exercises.attack import catalogue
from vieraugen.desks.exercises.attack.catalogue import Technique
from vieraugen.desks.exercises.phases import Phase
from vieraugen.desks.exercises.story.moves import moves
from vieraugen.errors import ModelError
from vieraugen.services import search
from vieraugen.services.extract import Page
from vieraugen.services.search import meaning
from vieraugen.store.database import Db
from vieraugen.texts import LANGUAGES, Text

COLLECTION = "attack"
_PASSAGES_EACH = 3


def index(ctx: Context, db: Db, described: Mapping[Technique, str]) -> None:
    """Our own descriptions, in both languages, are kept beside MITRE's."""
    ours = _our_descriptions()
    for technique, description in described.items():
        search.remove(db, COLLECTION, technique.id)
        if not technique.retired:
            texts = [*ours[technique.id], f"{technique.name}. {description}"]
            link = f"https://attack.mitre.org/techniques/{technique.id.replace('.', '/')}/"
            source = search.Source(COLLECTION, technique.id, technique.name, link)
            search.put(ctx, db, source, [Page(text) for text in texts])


def find(
    ctx: Context, query: str = "", phase: Phase | None = None
) -> tuple[list[Technique], Text | None]:
    """Best first, and a note if the search by meaning was incomplete.

    An id finds its technique, or the one that replaced it. No query lists the whole phase.
    """
    with ctx.store.read() as db:
        known = catalogue.load(db)
    note, wanted = None, query.strip().upper()
    if not wanted:
        keys = sorted(known)
    elif wanted in known:
        keys = [wanted]
    else:
        _index_starter(ctx, known)
        found = search.find(ctx, query, [COLLECTION], limit=None)
        keys, note = [hit.source.key for hit in found.hits], found.note
    current = dict.fromkeys(catalogue.current(known, key) for key in keys)
    return [t for t in current if t and (phase is None or t.fits(phase))], note


def _index_starter(ctx: Context, known: catalogue.Catalogue) -> None:
    with ctx.store.write() as db:
        missing = [key for key in _our_descriptions() if not search.text_of(db, COLLECTION, key)]
        index(ctx, db, {known[key]: "" for key in missing})
    if missing and meaning.is_on(ctx):
        with suppress(ModelError):  # the search's own note will say why
            meaning.catch_up(ctx, most=_PASSAGES_EACH * len(missing))


def _our_descriptions() -> dict[str, list[str]]:
    described: dict[str, list[str]] = defaultdict(list)
    for move in moves().values():
        if move.technique:
            event = move.wording("event", asset="System", functions="…", amount="…")
            described[move.technique] += [
                f"{move.wording('title')(language)}. {event(language)}" for language in LANGUAGES
            ]
    return described
