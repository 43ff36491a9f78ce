"""Importing, listing and summing claims, beside plain `csv` and hand-written SQL.

python benchmarks/claims.py [ROWS]    (default 1,000,000; about 2 GB of temporary files; Unix)
"""

import csv
import os
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

SMALL = 10_000
REPEATS = 15
STATUSES = ["Eingegangen", "In Prüfung", "Freigegeben", "Freigegeben", "Abgelehnt"]
NAMES = ["Albers", "Brandt", "Demir", "Engel", "Falk", "Höfer", "Kowalski", "Lorenz", "Voigt"]
DAMAGES = ["Auffahrunfall, Heck beschädigt", "Parkschaden", "Steinschlag", "Hagel am Dach"]
HAND_WRITTEN = "SELECT status, count(*), sum(estimated_cost) FROM claims GROUP BY status"


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def write_export(path: Path, rows: int) -> None:
    """Twelve of a claim's fields and three other columns, in no order but that of the number."""
    chance = random.Random(1)
    days = [(date(2020, 1, 1) + timedelta(n)).isoformat() for n in range(2500)]

    def claim(number: int) -> dict[str, object]:
        day = chance.randrange(10, len(days))
        return {
            "claim_number": f"S-{number:07}",
            "status": chance.choice(STATUSES),
            "received_at": days[day],
            "incident_date": days[day - chance.randrange(10)],
            "claimant_name": f"{chance.choice(NAMES)}-{chance.choice(NAMES)}",
            "policy_number": f"KFZ-{chance.randrange(10**7):07}",
            "license_plate": f"K-AB {chance.randrange(10_000)}",
            "vin": f"DEM{chance.randrange(10**14):014}",
            "description": chance.choice(DAMAGES),
            "estimated_cost": f"{chance.lognormvariate(7.5, 1):.2f}",
            "assignee": f"Team {chance.randrange(12)}",
            "follow_up_on": days[day] if chance.random() < 0.1 else "",
            "region": chance.choice(["Nord", "Süd", "West", "Ost"]),
            "deductible": chance.choice([0, 150, 300, 500]),
            "channel": chance.choice(["Mail", "Telefon", "Portal"]),
        }

    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(claim(0))
        writer.writerows(claim(number).values() for number in range(rows))


def plain_import(export: str, target: str, ours: str) -> None:
    """The peer: no checks and no conversions, but our indexes, journal and cache."""
    with closing(sqlite3.connect(ours)) as model:
        wanted = "type = 'index' AND tbl_name = 'claims' AND sql IS NOT NULL"
        indexes = [sql for (sql,) in model.execute(f"SELECT sql FROM sqlite_master WHERE {wanted}")]
    with closing(sqlite3.connect(target)) as db, Path(export).open(encoding="utf-8") as file:
        rows = csv.reader(file)
        head = next(rows)
        names = ", ".join(head)
        typed = names.replace("estimated_cost", "estimated_cost NUMERIC")
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA cache_size = -150000")
        db.execute(f"CREATE TABLE claims (id INTEGER PRIMARY KEY, received_time, {typed})")
        db.executescript(";".join(indexes))
        db.executemany(f"INSERT INTO claims ({names}) VALUES ({','.join('?' * len(head))})", rows)
        db.commit()


def process(*arguments: object, home: Path) -> Cost:
    """A whole Python process, from start to exit."""
    environment = os.environ | {"VIERAUGEN_HOME": str(home), "VIERAUGEN_MODEL": "none"}
    command, started = [sys.executable, *map(str, arguments)], time.perf_counter()
    child = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, command
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes)


def our_import(folder: Path, rows: int) -> Cost:
    folder.mkdir()
    write_export(folder / "export.csv", rows)
    process("-m", "vieraugen", "init", home=folder / "home")
    return process(
        "-m", "vieraugen", "claims", "import", folder / "export.csv", home=folder / "home"
    )


def side_by_side(*jobs: Callable[[], object], repeats: int = REPEATS) -> list[float]:
    """Median milliseconds, taking turns, after one round that warms each up."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(repeats + 1):
        for job, taken in zip(jobs, times, strict=True):
            started = time.perf_counter()
            job()
            taken.append(1000 * (time.perf_counter() - started))
    return [statistics.median(taken[1:]) for taken in times]


@contextmanager
def logged_in(home: Path):
    from fastapi.testclient import TestClient

    from vieraugen import Office, desks
    from vieraugen.core.actors import issue_token
    from vieraugen.surfaces.web.app import create_app

    with Office.open(home, model="none") as office:
        ctx = office.ctx
        with ctx.store.write() as db:
            token = issue_token(db, ctx.actor, "link", ctx.now())
        app = create_app(ctx, list(desks.parts("pages").values()))
        with TestClient(app, base_url="http://127.0.0.1") as client:
            client.get(f"/login?token={token}")
            yield ctx, client


def first_page(client) -> None:
    assert client.get("/claims").text.count(">S-") == 50


def grouped_sum(ctx) -> dict[str, int]:
    from vieraugen.desks.claims.dataset import claims_dataset
    from vieraugen.services.query import Query, run

    with ctx.store.read() as db:
        result = run(db, claims_dataset(ctx, db), Query(show="sum", per="status"))
    return {status: int(total * 100) for status, _, total in result.rows}


def line(what: str, ours: float, peer: float, unit: str, target: str) -> None:
    print(f"| {what} | {ours:,.1f} {unit} | {peer:,.1f} {unit} | {ours / peer:.2f}× | {target} |")


def main(rows: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        small, large = Path(scratch, "small"), Path(scratch, "large")
        our_import(small, SMALL)
        ours = our_import(large, rows)
        database = large / "home" / "vieraugen.db"
        files = (large / "export.csv", large / "plain.db", database)
        peer = process(__file__, "--plain", *files, home=large)

        print(
            f"| {rows:,} claims | Vieraugen | beside it | ratio | target |\n|---|---|---|---|---|"
        )
        line("import, beside csv + executemany", ours.seconds, peer.seconds, "s", "at most 3×")
        line("import, CPU time", ours.cpu_seconds, peer.cpu_seconds, "s", "")
        line("import, peak memory", ours.megabytes, peer.megabytes, "MB", "under 500 MB")
        with (
            logged_in(large / "home") as (ctx, many),
            logged_in(small / "home") as (_, few),
            closing(sqlite3.connect(database)) as db,
        ):
            pages = side_by_side(lambda: first_page(many), lambda: first_page(few))
            line(f"first page, beside {SMALL:,} claims", *pages, "ms", "at most 2×")
            assert grouped_sum(ctx) == {row[0]: row[2] for row in db.execute(HAND_WRITTEN)}
            sums = side_by_side(
                lambda: grouped_sum(ctx), lambda: db.execute(HAND_WRITTEN).fetchall(), repeats=3
            )
            line("sum per status, beside hand-written SQL", *sums, "ms", "at most 2×")
            by_number, by_word = side_by_side(
                lambda: many.get("/claims?search=S-0000007"),
                lambda: many.get("/claims?search=Marderbiss"),
                repeats=1,
            )
            print(f"| search by claim number | {by_number:,.1f} ms | | | |")
            print(f"| search for a word that no claim has | {by_word:,.1f} ms | | | |")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--plain"]:
        plain_import(*sys.argv[2:])
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
