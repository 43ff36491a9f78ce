"""The mailbox, a mail's page, and sent mail."""

from typing import Annotated

import sqlalchemy as sa
from fastapi import APIRouter, Query, Request, Response

from vieraugen.core import cards
from vieraugen.core.context import Context
from vieraugen.desks.claims.triage import background, proposing, results, sorting, views
from vieraugen.desks.claims.triage.results import CATEGORIES, triaged
from vieraugen.errors import BadInput, NotFound
from vieraugen.services.mail import drafts, fetching, mailbox, outbox
from vieraugen.services.mail.mailbox import mails
from vieraugen.services.mail.servers.fetched import LARGEST_BYTES
from vieraugen.surfaces.web.cards import action_form, view
from vieraugen.surfaces.web.progress import Progress
from vieraugen.surfaces.web.shell import Ctx, Link, Page, Posted, redirect, render
from vieraugen.surfaces.web.uploads import each_file
from vieraugen.texts import Text, say

router = APIRouter(prefix="/mail")
LINK = Link("nav.mail", "/mail", "nav.claims_desk")
Words = Annotated[str, Query(max_length=200, pattern=r"^[^\x00]*$")]
_PAGE = 40
_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")


@router.get("")
def inbox(
    request: Request, ctx: Ctx, search: Words = "", category: Words = "", page: Page = 1
) -> Response:
    return _inbox(request, ctx, search, category, page)


def _inbox(
    request: Request,
    ctx: Context,
    search: str = "",
    category: str = "",
    page: int = 1,
    notices: tuple[tuple[str, Text], ...] = (),
) -> Response:
    wanted = [mailbox.containing(search.split()[:10])]
    if category in CATEGORIES:
        wanted.append(mails.c.id.in_(sa.select(triaged.c.mail_id).filter_by(category=category)))
    elif category:
        wanted.append(results.NOT_TRIAGED)
    with ctx.store.read() as db:
        found = mailbox.newest(db, *wanted, limit=_PAGE + 1, offset=(page - 1) * _PAGE)
        return render(
            request,
            "mailbox.html",
            mails=found[:_PAGE],
            triaged=results.of_mails(db, (mail.id for mail in found)),
            untriaged=mailbox.count(db, results.NOT_TRIAGED),
            progress=background.progress(db),
            states=fetching.states(db),
            categories=CATEGORIES,
            gist=views.gist,
            search=search,
            category=category,
            notices=notices,
            page=page,
            more=len(found) > _PAGE,
        )


@router.post("")
def upload(request: Request, ctx: Ctx, posted: Posted, progress: Progress) -> Response:
    from vieraugen.services.mail import intake

    imported = list(intake.import_files(ctx, each_file(posted, LARGEST_BYTES, progress)))
    new, errors = sum(each.new for each in imported), [e.error for e in imported if e.error]
    counts = {"new": new, "known": len(imported) - new - len(errors), "failed": len(errors)}
    notices = [("success" if new else "", say("triage.imported", **counts))]
    return _inbox(request, ctx, notices=(*notices, *(("error", error) for error in errors)))


@router.post("/fetch")
def fetch(ctx: Ctx) -> Response:
    fetching.fetch(ctx)
    return redirect("/mail")


@router.post("/triage")
def triage_all(ctx: Ctx) -> Response:
    with ctx.store.read() as db:
        waiting = background.untriaged(db)
    background.start(ctx, waiting)
    return redirect("/mail")


@router.post("/triage/stop")
def stop(ctx: Ctx) -> Response:
    background.stop(ctx)
    return redirect("/mail")


@router.get("/progress")
def progress(request: Request, ctx: Ctx) -> Response:
    with ctx.store.read() as db:
        return render(request, "mail_progress.html", progress=background.progress(db), live=True)


@router.get("/sent")
def sent(request: Request, ctx: Ctx, page: Page = 1) -> Response:
    with ctx.store.read() as db:
        found = outbox.newest(db, outbox.visible(ctx), limit=_PAGE + 1, offset=(page - 1) * _PAGE)
    return render(request, "mail_sent.html", sent=found[:_PAGE], page=page, more=len(found) > _PAGE)


@router.get("/{id}")
def one(request: Request, ctx: Ctx, id: int, html: bool = False) -> Response:
    return _one(request, ctx, id, html)


def _one(
    request: Request, ctx: Context, id: int, html: bool = False, problem: Text | None = None
) -> Response:
    from vieraugen.services.mail.formats.html import safe

    with ctx.store.read() as db:
        mail = mailbox.load(db, id)
        result = results.of_mails(db, [id]).get(id)
        made = [cards.load(db, proposal_id) for proposal_id in results.card_ids(db, id)]
        thread = mailbox.newest(db, mails.c.thread == mail.thread, mails.c.id != id, limit=_PAGE)
        replies = outbox.newest(db, outbox.outgoing.c.thread == mail.thread, limit=_PAGE)
        queued, under_way = background.is_queued(db, id), background.progress(db)
    pictures = [file for file in mail.attachments if file.media_type in _PICTURES]
    addresses = {file.content_id: f"/files/{file.document_id}" for file in pictures}
    return render(
        request,
        "mail.html",
        422 if problem else 200,
        mail=mail,
        markup=safe(mail.html, addresses) if html else "",
        pictures=pictures,
        result=result,
        quotation=results.quotation,
        views=[view(ctx, card) for card in made],
        thread=thread,
        replies=replies,
        queued=queued,
        progress=under_way,
        problem=problem,
    )


@router.post("/{id}/triage")
def triage_one(ctx: Ctx, id: int) -> Response:
    with ctx.store.read() as db:
        mail = mailbox.load(db, id)
    background.start(ctx, [mail.id])
    return redirect(mail.link)


@router.post("/{id}/file")
def file_to_claim(request: Request, ctx: Ctx, id: int, posted: Posted) -> Response:
    """By hand: to the claim that is named, or with none named, as a new claim."""
    try:
        with ctx.store.write() as db:
            mail = mailbox.load(db, id)
            suggestion = proposing.by_hand(ctx, mail, str(posted.get("claim", "")))
            card = sorting.file_card(ctx, db, mail, suggestion)
    except (BadInput, NotFound) as error:
        return _one(request, ctx, id, problem=error.text)
    is_new = suggestion.action == "claim.create"
    return redirect(f"/proposals/{card}/edit?back={mail.link}" if is_new else mail.link)


@router.get("/{id}/reply")
def reply(request: Request, ctx: Ctx, id: int) -> Response:
    with ctx.store.read() as db:
        mail = mailbox.load(db, id)
        letter = drafts.complete(ctx, db, drafts.MailDraft(answers=id))
        body = drafts.framed(ctx, db, "", mail.sender_name, ctx.language)
    values = {"answers": id, "to": letter.to, "subject": letter.subject[:300], "body": body}
    return action_form(request, ctx, "mail.send", values)
