"""Importing, listing and summing claims, beside plain `csv` and hand-written SQL.

python benchmarks/claims.py [ROWS]    (default 1,000,000; about 2 GB of temporary files; Unix)
"""

import csv
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness import head, medians, ms, row, scratch
from workload import files

SMALL = 10_000
REPEATS = 15
HAND_WRITTEN = "SELECT status, count(*), sum(estimated_cost) FROM claims GROUP BY status"


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def plain_import(export: str, target: str, ours: str) -> None:
    """The peer: no checks and no conversions, but our indexes, journal and cache."""
    with closing(sqlite3.connect(ours)) as model:
        wanted = "type = 'index' AND tbl_name = 'claims' AND sql IS NOT NULL"
        indexes = [sql for (sql,) in model.execute(f"SELECT sql FROM sqlite_master WHERE {wanted}")]
    with closing(sqlite3.connect(target)) as db, Path(export).open(encoding="utf-8") as file:
        rows = csv.reader(file)
        columns = next(rows)
        names = ", ".join(columns)
        typed = names.replace("estimated_cost", "estimated_cost NUMERIC")
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA cache_size = -150000")
        db.execute(f"CREATE TABLE claims (id INTEGER PRIMARY KEY, received_time, {typed})")
        db.executescript(";".join(indexes))
        places = ",".join("?" * len(columns))
        db.executemany(f"INSERT INTO claims ({names}) VALUES ({places})", rows)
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
    files.claims(folder / "export.csv", rows)
    process("-m", "vieraugen", "init", home=folder / "home")
    return process(
        "-m", "vieraugen", "claims", "import", folder / "export.csv", home=folder / "home"
    )


def warmed(*jobs, rounds):
    medians(*jobs, rounds=1)
    return medians(*jobs, rounds=rounds)


@contextmanager
def logged_in(home: Path):
    from tests.support import browser
    from vieraugen import Office

    with Office.open(home, model="none") as office, browser.logged_in(office.ctx) as client:
        yield office.ctx, client


def first_page(client) -> None:
    assert client.get("/claims").text.count(">S-") == 50


def grouped_sum(ctx) -> dict[str, int]:
    from vieraugen.desks.claims.dataset import claims_dataset
    from vieraugen.services.query import Query, run

    with ctx.store.read() as db:
        result = run(db, claims_dataset(ctx, db), Query(show="sum", per="status"))
    return {status: int(total * 100) for status, _, total in result.rows}


def line(what: str, ours: float, peer: float, written=ms) -> None:
    row(what, written(ours), written(peer), f"{ours / peer:.2f}")


def main(rows: int) -> None:
    with scratch() as folder:
        small, large = folder / "small", folder / "large"
        our_import(small, SMALL)
        ours = our_import(large, rows)
        database = large / "home" / "vieraugen.db"
        paths = (large / "export.csv", large / "plain.db", database)
        peer = process(__file__, "--plain", *paths, home=large)

        head(f"{rows:,} claims", "Vieraugen", "beside it", "ratio")
        line("import, beside csv + executemany", ours.seconds, peer.seconds, "{:.1f} s".format)
        line("import, CPU time", ours.cpu_seconds, peer.cpu_seconds, "{:.1f} s".format)
        line("import, peak memory", ours.megabytes, peer.megabytes, "{:.0f} MB".format)
        with (
            logged_in(large / "home") as (ctx, many),
            logged_in(small / "home") as (_, few),
            closing(sqlite3.connect(database)) as db,
        ):
            pages = warmed(lambda: first_page(many), lambda: first_page(few), rounds=REPEATS)
            line(f"first page, beside {SMALL:,} claims", *pages)
            assert grouped_sum(ctx) == {each[0]: each[2] for each in db.execute(HAND_WRITTEN)}
            sums = warmed(
                lambda: grouped_sum(ctx), lambda: db.execute(HAND_WRITTEN).fetchall(), rounds=3
            )
            line("sum per status, beside hand-written SQL", *sums)
            by_number, by_word = warmed(
                lambda: many.get("/claims?search=S-0000007"),
                lambda: many.get("/claims?search=Marderbiss"),
                rounds=1,
            )
            row("search by claim number", ms(by_number), "", "")
            row("search for a word that no claim has", ms(by_word), "", "")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--plain"]:
        plain_import(*sys.argv[2:])
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
