"""`vieraugen documents`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vieraugen.errors import BadInput, ModelError
from vieraugen.surfaces.cli.shell import Json, Limit, emit, opened, progress, show, tell, tell_notes
from vieraugen.texts import say

if TYPE_CHECKING:
    from vieraugen.core.context import Context

documents = typer.Typer(help="Add documents, and search them.", no_args_is_help=True)


@documents.command()
def add(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files or folders.")],
    as_json: Json = False,
) -> None:
    """Add PDF, Word, Excel, text, HTML, mail or scans to the search."""
    from vieraugen.desks.invoicing.library.python import Documents
    from vieraugen.services.extract import files_in

    refused, new_passages = False, 0
    with opened() as ctx:
        for path in files_in(files):
            try:
                added = Documents(ctx).add(path)
            except BadInput as error:
                refused = True
                tell(error.text, err=True)
                continue
            new_passages += added.passages
            if as_json:
                emit(vars(added) | {"notes": [note(ctx.language) for note in added.notes]})
                continue
            tell(say("library.added", id=added.id, file=added.name))
            tell_notes(added.notes)
        try:
            _embed(ctx, new_passages)
        except ModelError as error:
            tell(error.text, err=True)
    if refused:
        raise typer.Exit(1)


@documents.command()
def search(
    query: str,
    within: Annotated[
        list[str] | None, typer.Option("--in", help="Only documents, bills, mail or claims.")
    ] = None,
    words: Annotated[bool, typer.Option("--words", help="By words only, with no model.")] = False,
    limit: Limit = None,
    as_json: Json = False,
) -> None:
    """Search documents, received bills and mail, by words and by meaning. Best first."""
    from vieraugen.services.search import COLLECTIONS, find

    if not set(within or ()) <= set(COLLECTIONS):
        raise typer.BadParameter(f"--in is one of {', '.join(COLLECTIONS)}")
    with opened() as ctx, progress(say("status.search_documents")):
        found = find(ctx, query, within or (), limit, only_words=words)
    if found.note:
        tell(found.note, err=True)
    for hit in found.hits:
        if as_json:
            place = {"collection": hit.source.collection, "id": hit.source.key, "part": hit.part}
            emit({"file": hit.source.title, "page": hit.page, "text": hit.text, **place})
        else:
            tell(hit.citation)
            tell(f"  {' '.join(hit.text.split())}\n")
    if not (found.hits or as_json):
        tell(say("library.nothing_found"))


@documents.command("list")
def list_(limit: Limit = None, as_json: Json = False) -> None:
    """List the added documents, newest first."""
    from vieraugen.core.blocks import Table
    from vieraugen.desks.invoicing.library.python import Documents

    with opened() as ctx:
        found = Documents(ctx).list(limit)
    if as_json:
        for each in found:
            emit({"id": each.id, "name": each.name, "pages": each.pages, "added_at": each.added_at})
    elif found:
        head = map(say, ("cli.column.id", "library.file", "library.pages", "library.added_at"))
        rows = ((each.id, each.name, each.pages, each.added_at) for each in found)
        show(Table.of(head, rows, numeric=(0, 2)))
    else:
        tell(say("library.none_cli"))


@documents.command()
def remove(id: int) -> None:
    """Take a document out of the search."""
    from vieraugen.desks.invoicing.library import shelf

    with opened() as ctx:
        tell(say("library.removed", file=shelf.remove(ctx, id).name))


@documents.command()
def index() -> None:
    """Prepare everything that is still missing from the search by meaning."""
    from vieraugen.services.search import meaning

    with opened() as ctx:
        if not meaning.is_on(ctx):
            raise BadInput("library.meaning_off")
        _embed(ctx, None)
        tell(say("library.indexed"))


def _embed(ctx: "Context", most: int | None) -> None:
    from vieraugen.services.search import meaning

    if meaning.is_on(ctx):
        with ctx.store.read() as db:
            total = meaning.waiting(db) if most is None else min(most, meaning.waiting(db))
        with progress(say("library.embedding"), total) as advance:
            meaning.catch_up(ctx, total, advance=advance)
