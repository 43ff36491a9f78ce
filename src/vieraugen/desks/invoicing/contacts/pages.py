"""The contacts' pages."""

from fastapi import APIRouter, Request, Response

from vieraugen.core import proposals
from vieraugen.core.records import parse
from vieraugen.desks.invoicing.books import open_items
from vieraugen.desks.invoicing.contacts import actions, duplicates, importing, spreadsheets
from vieraugen.desks.invoicing.contacts.timeline import timeline
from vieraugen.desks.invoicing.import_form import ImportForm
from vieraugen.errors import BadInput
from vieraugen.services import contacts
from vieraugen.services.contacts import ContactDetails
from vieraugen.surfaces.web.forms import Form
from vieraugen.surfaces.web.shell import Ctx, Page, Posted, redirect, render

router = APIRouter(prefix="/contacts")
PAGE = 50


@router.get("")
def listing(request: Request, ctx: Ctx, q: str = "", page: Page = 1) -> Response:
    with ctx.store.read() as db:
        found = contacts.listing(db, q[:200], PAGE + 1, (page - 1) * PAGE)
    table = actions.as_table(found[:PAGE])
    return render(request, "contacts.html", table=table, q=q, page=page, more=len(found) > PAGE)


@router.get("/duplicates")
def twins(request: Request, ctx: Ctx, page: Page = 1) -> Response:
    with ctx.store.read() as db:
        found = duplicates.all_twins(db)[(page - 1) * PAGE :]
    groups = [(group, actions.as_table(group.contacts[:PAGE])) for group in found[:PAGE]]
    more = len(found) > PAGE
    return render(request, "contact_duplicates.html", groups=groups, page=page, more=more)


@router.get("/import")
def import_page(request: Request) -> Response:
    return ImportForm(spreadsheets.FIELDS).page(request, "import_list.html", kind="contact")


@router.post("/import")
def import_file(request: Request, ctx: Ctx, posted: Posted) -> Response:
    form = ImportForm(spreadsheets.FIELDS, posted)

    def run() -> importing.ContactsImported:
        overwrite = "overwrite" in posted
        return importing.import_contacts(ctx, form.file(), form.mapping, overwrite=overwrite)

    return form.page(request, "import_list.html", run, kind="contact")


@router.get("/{id}")
def detail(request: Request, ctx: Ctx, id: int, page: Page = 1) -> Response:
    with ctx.store.read() as db:
        contact = contacts.load(db, id)
        happened = timeline(ctx, db, contact, page * PAGE + 1)[(page - 1) * PAGE :]
        items = open_items.of_contact(db, id)
        doubts = list(duplicates.findings(db, contact, id))
    return render(
        request,
        "contact.html",
        contact=contact,
        facts=actions.facts(contact),
        doubts=doubts,
        owed=sum(item.open for item in items),
        items=open_items.as_table(items[:PAGE], ctx.today()),
        happened=happened[:PAGE],
        page=page,
        more=len(happened) > PAGE,
    )


@router.get("/{id}/edit")
def edit(request: Request, ctx: Ctx, id: int) -> Response:
    with ctx.store.read() as db:
        contact = contacts.load(db, id)
    fields = Form(ctx, ContactDetails).fields(dict(contact))
    return render(request, "contact_edit.html", contact=contact, fields=fields, problem=None)


@router.post("/{id}/edit")
def propose_change(request: Request, ctx: Ctx, id: int, posted: Posted) -> Response:
    """The form shows the whole contact; the proposal holds only what was changed."""
    with ctx.store.read() as db:
        contact = contacts.load(db, id)
    form = Form(ctx, ContactDetails)
    values = form.read(posted)
    try:
        change = actions.ContactChange.between(contact, parse(ContactDetails, values))
    except BadInput as error:
        shown = {"contact": contact, "fields": form.fields(values), "problem": error.text}
        return render(request, "contact_edit.html", 422, **shown)
    if not change.model_dump(exclude={"contact"}, exclude_defaults=True):
        return redirect(contact.link)
    return redirect(f"/proposals/{proposals.propose(ctx, actions.UpdateContact.name, change).id}")
