"""Each feature, and how each interface that has it is used. Reads come before writes."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from harness import chat

from workload import files
from workload.scene import Scene

QUESTION = "Zeig mir die letzten 5 Claims"
YEAR = date(2025, 1, 1), date(2025, 12, 31)


@dataclass(frozen=True)
class Feature:
    """`given` makes a call's input, and is not timed. In `command`, `{}` stands for that input.

    `web` and `http` are a path to get, or take a client and the input. `python` takes the office
    and the input. `as_file` writes the input into a file, for the command.
    """

    name: str
    command: str | None = None
    web: str | Callable | None = None
    http: str | Callable | None = None
    python: Callable | None = None
    given: Callable[[Scene], object] = lambda scene: None
    as_file: Callable[[Scene, object], object] = lambda scene, given: given


def post(path, **sent):
    return lambda client, _: client.post(path, **sent)


def upload(path, field="file"):
    return lambda client, file: client.post(path, files={field: (file.name, file.read_bytes())})


def fill_in_invoice(web, draft):
    typed = {
        f"lines.{n}.{name}": value
        for n, line in enumerate(draft["lines"])
        for name, value in line.items()
    }
    web.post("/new/invoice.issue", data={"buyer": draft["buyer"], **typed})


def upload_and_confirm_claims(web, file):
    preview = upload("/claims/import")(web, file)
    sheet = re.search(r'name="mapped_sheet" value="([^"]*)"', preview.text)[1]
    columns = file.read_text("utf-8").partition("\n")[0].split(",")
    confirmed = {name: name for name in columns} | {"mapped_sheet": sheet, "import": "1"}
    assert web.post(preview.url, data=confirmed).url.path == "/claims/import"


def order_on_the_web(web, scene):
    ordered = web.post("/exercises/new", data={"injects": scene.injects(), "language": "en"})
    wait_for_exercise(scene, int(ordered.url.path.rpartition("/")[2]))


def order_over_http(api, scene):
    wait_for_exercise(scene, api.post("/exercises", json={"injects": scene.injects()}).json()["id"])


def wait_for_exercise(scene, id):
    while (exercise := scene.office.exercises.get(id)).state == "generating":
        time.sleep(0.02)
    assert len(exercise.injects) == scene.injects(), exercise.failure


def tally(_office, scores):
    from vieraugen.council import aggregate

    aggregate(scores, "schulze_condorcet")


def has_claims(answer):
    assert re.search(r"\w-0\d{6}", answer), answer


def backup_of(scene):
    from vieraugen.services.backup.taking import back_up

    path = scene.path("zip")
    back_up(scene.office.ctx, path, lambda *_: None)
    return path


def listing(name, command, path, python, http=None):
    """The first fifty."""
    return Feature(
        name, f"{command} --limit 50", path, http or path, lambda office, _: python(office)
    )


FEATURES = [
    listing("inbox", "proposals list", "/", lambda o: o.proposals.list(limit=50), "/proposals"),
    Feature(
        "show a proposal",
        "proposals show 778",
        "/proposals/778",
        "/proposals/778",
        lambda office, _: office.proposals.get(778),
    ),
    listing("list contacts", "contacts list", "/contacts", lambda o: o.contacts.list(limit=50)),
    listing(
        "search contacts",
        "contacts list --search Falk",
        "/contacts?q=Falk",
        lambda office: office.contacts.list("Falk", 50),
        "/contacts?search=Falk",
    ),
    listing("list invoices", "invoice list", "/invoices", lambda o: o.invoices.list(limit=50)),
    listing("list bills", "bills list", "/bills", lambda office: office.bills.list(50)),
    listing("open items", "books open", "/books/open", lambda o: o.books.open_items(limit=50)),
    Feature(
        "books, overview",
        "books overview",
        "/books",
        "/books/overview",
        lambda office, _: office.books.overview(),
    ),
    Feature(
        "DATEV export of a year",
        f"datev export --from {YEAR[0]} --to {YEAR[1]} --folder {{}}",
        post("/books/exports", data={"first": YEAR[0], "last": YEAR[1], "payments": "on"}),
        post("/datev/export", json={"since": str(YEAR[0]), "until": str(YEAR[1])}),
        lambda office, _: office.books.datev(*YEAR),
        given=lambda scene: scene.folder,
    ),
    listing("list claims", "claims list", "/claims", lambda office: office.claims.list(50)),
    listing(
        "search claims",
        "claims list --search Hagel",
        "/claims?search=Hagel",
        lambda office: office.claims.list(50, search="Hagel"),
    ),
    listing("list mail", "mail list", "/mail", lambda office: office.mail.list(limit=50)),
    Feature(
        "search documents",
        "documents search Hagelschaden",
        "/documents?q=Hagelschaden",
        "/documents/search?query=Hagelschaden",
        lambda office, _: office.documents.search("Hagelschaden"),
    ),
    Feature(
        "verify the audit log",
        "audit verify",
        post("/audit"),
        "/audit/verify",
        lambda office, _: office.verify_audit_log(),
    ),
    Feature(
        "ask for five claims",
        f"ask '{QUESTION}'",
        lambda web, name: has_claims(chat(web, name, QUESTION)),
        lambda api, _: has_claims(api.post("/ask", json={"text": QUESTION}).text),
        lambda office, _: has_claims(office.ask(QUESTION).answer),
        given=lambda scene: f"talk-{next(scene.serial)}",
    ),
    Feature(
        "report on claims",
        "claims report",
        post("/claims/reports"),
        post("/claims/reports", json={}),
    ),
    Feature("back up", "backup {}", given=lambda scene: scene.path("zip")),
    Feature("restore", "restore {}", given=backup_of),
    Feature(
        "draft an invoice of 5 lines",
        "invoice draft {}",
        fill_in_invoice,
        lambda api, draft: api.post("/actions/invoice.issue", json=draft),
        lambda office, draft: office.proposals.create("invoice.issue", draft),
        given=Scene.draft,
        as_file=Scene.json,
    ),
    Feature(
        "approve and issue it",
        "proposals approve {} --revision 1",
        lambda web, id: web.post(f"/proposals/{id}/approve", data={"revision": 1}),
        lambda api, id: api.post(f"/proposals/{id}/approve", json={"revision": 1}),
        lambda office, id: office.proposals.approve(id, revision=1),
        given=Scene.card,
    ),
    Feature(
        "check an e-invoice of 5 lines",
        "invoice check {}",
        http=upload("/invoices/check"),
        python=lambda office, file: office.bills.check(file),
        given=Scene.bill,
    ),
    Feature(
        "file it as a bill",
        "bills add {}",
        upload("/bills", "files"),
        upload("/bills"),
        lambda office, file: office.bills.add(file),
        given=Scene.bill,
    ),
    Feature(
        "match 5 bank lines",
        "payments import {}",
        upload("/books/bank"),
        upload("/payments/import"),
        lambda office, file: office.books.import_statement(file),
        given=Scene.statement,
    ),
    Feature(
        "import 200 contacts",
        "contacts import {}",
        upload("/contacts/import"),
        upload("/contacts/import"),
        lambda office, file: office.contacts.import_file(file),
        given=Scene.contacts,
    ),
    Feature(
        "import 500 claims",
        "claims import {}",
        upload_and_confirm_claims,
        upload("/claims/import"),
        lambda office, file: office.claims.import_file(file),
        given=Scene.claims,
    ),
    Feature(
        "import a mail of 2 kB",
        "mail import {}",
        upload("/mail", "files"),
        upload("/mail/import"),
        lambda office, file: office.mail.import_files(file),
        given=Scene.mail,
    ),
    Feature(
        "add a document of 8 kB",
        "documents add {}",
        upload("/documents", "files"),
        upload("/documents"),
        lambda office, file: office.documents.add(file),
        given=Scene.document,
    ),
    Feature(
        "count 1,000 ballots",
        "council tally {} --method schulze_condorcet --cells scores",
        http=lambda api, scores: api.post(
            "/council/tally", json={"scores": scores, "method": "schulze_condorcet"}
        ),
        python=tally,
        given=Scene.scores,
        as_file=lambda scene, scores: files.ballots(scene.path("csv"), scores),
    ),
    Feature(
        "write an exercise of 3 injects",
        "exercise new --injects {}",
        order_on_the_web,
        order_over_http,
        lambda office, scene: wait_for_exercise(
            scene, office.exercises.new(injects=scene.injects()).id
        ),
        given=lambda scene: scene,
        as_file=lambda scene, _: scene.injects(),
    ),
    Feature(
        "export its handbook",
        "exercise export 1 --format handbook --output {}",
        "/exercises/1/export/handbook",
        "/exercises/1/export/handbook",
        given=lambda scene: scene.path("pdf"),
    ),
]
