"""Many people at once: conversations beside stock `langgraph-supervisor`, and jobs on many workers.

The model is scripted and takes 200 ms a call. Each side runs in a process of its own, on a fresh
database with default durability. Needs PostgreSQL's programs, from which it starts a server.
"""

import argparse
import asyncio
import multiprocessing
import re
import statistics
import tempfile
import time
import uuid
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager

import sqlalchemy as sa
from harness import head, new_office, row, seconds

from tests.desks.exercises.authors import faithful
from tests.support.postgres import administer, running_postgres
from vieraugen.core import audit, runs
from vieraugen.core.desk import Desk
from vieraugen.core.worker import working
from vieraugen.desks.exercises import records
from vieraugen.desks.exercises.generation import jobs
from vieraugen.models import Prompt, ScriptedModel
from vieraugen.models.loop import block_on
from vieraugen.store.jobs import JOBS_AT_ONCE

CALL_SECONDS = 0.2
TURNS = 2
INJECTS = 5
PATIENCE_SECONDS = 300
MARKS = {"show": "list"}
NUMBER = re.compile(r"S-\d{6}")
PROCESSES = multiprocessing.get_context("spawn")


def questions(conversation):
    """Each turn asks for a claim of its own, so an answer shows whose it is."""
    return [f"Zeig mir den Schaden S-{conversation:04}{turn:02}" for turn in range(TURNS)]


def wrong_turns(conversation, stored):
    """`stored` is the requests and answers that the database holds afterwards."""
    asked = questions(conversation)
    right = sum(
        request == question and set(NUMBER.findall(answer)) == set(NUMBER.findall(question))
        for question, (request, answer) in zip(asked, stored, strict=False)
    )
    return max(len(asked), len(stored)) - right


@contextmanager
def with_claims(url, model, conversations):
    with new_office(database_url=url, model=model) as office:
        numbers = NUMBER.findall(str([questions(n) for n in range(conversations + 1)]))
        lines = [f"{number},2026-03-02,Eingegangen,Demo,1200" for number in numbers]
        file = office.ctx.settings.home / "claims.csv"
        columns = "claim_number,received_at,status,claimant_name,estimated_cost"
        file.write_text("\n".join([columns, *lines]))
        office.claims.import_file(file)
        yield office


def ours(url, conversations):
    def script(prompt):
        return {"tools": ["claims"]} if "tools" in prompt.schema["properties"] else MARKS

    model = ScriptedModel(otherwise=script, delay=CALL_SECONDS)
    with with_claims(url, model, conversations) as office:

        def converse(n):
            return [seconds(office.ask, q, f"talk-{n}") for q in questions(n)]

        converse(conversations)  # warms up
        model.prompts.clear()
        started, cpu = time.perf_counter(), time.process_time()
        with ThreadPoolExecutor(conversations) as people:
            waits = list(people.map(converse, range(conversations)))
        taken, cpu = time.perf_counter() - started, time.process_time() - cpu
        wrong = 0
        with office.ctx.store.read() as db:
            for n in range(conversations):
                stored = runs.in_conversation(office.ctx, db, f"talk-{n}", 2 * TURNS)
                wrong += wrong_turns(n, [(run.request, run.answer) for run in stored])
        assert office.verify_audit_log().ok
    return taken, cpu, waits, len(model.prompts), wrong


def stock(url, conversations):
    from peers.checkpointed_supervisor import supervisor

    async def measure(ctx):
        async with supervisor(ctx, MARKS, CALL_SECONDS) as peer:

            async def converse(n):
                waits = []
                for question in questions(n):
                    started = time.perf_counter()
                    await peer.ask(question, f"talk-{n}")
                    waits.append(time.perf_counter() - started)
                return waits

            await converse(conversations)  # warms up
            peer.calls.clear()
            started, cpu = time.perf_counter(), time.process_time()
            waits = await asyncio.gather(*map(converse, range(conversations)))
            taken, cpu = time.perf_counter() - started, time.process_time() - cpu
            wrong = [wrong_turns(n, await peer.stored(f"talk-{n}")) for n in range(conversations)]
            return taken, cpu, waits, len(peer.calls), sum(wrong)

    with with_claims(url, "none", conversations) as office:
        return asyncio.run(measure(office.ctx))


def compare_conversations(databases, conversations):
    print(f"\n{conversations} conversations at once, {TURNS} turns each")
    figures = "turns a second", "median wait, s", "calls a turn", "CPU ms a turn"
    head("database", "who", *figures, "crossed or lost", "against stock", texts=2)
    turns = conversations * TURNS
    for name, fresh_url in databases.items():
        measured = {}
        for who, side in (("stock", stock), ("Vieraugen", ours)):
            with ProcessPoolExecutor(1, PROCESSES) as process:
                taken, cpu, waits, calls, wrong = process.submit(
                    side, fresh_url(), conversations
                ).result()
            measured[who] = taken
            wait = statistics.median(wait for each in waits for wait in each)
            figures = f"{turns / taken:.1f}", f"{wait:.1f}", f"{calls / turns:g}"
            ratio = f"{measured['stock'] / taken:.1f}×"
            row(name, who, *figures, f"{cpu / turns * 1000:.0f}", wrong, ratio)


def consult(ctx, argument):
    """A job that does little but wait: it asks the model five times, and stores what it said."""
    model = ctx.models.for_agent()
    said = [block_on(model.complete(Prompt("", f"Question {argument}"))).text for _ in range(5)]
    with ctx.store.write() as db:
        audit.record(ctx, db, "consulted", f"question {argument}", said=said)


def consultations(ctx, count):
    for n in range(count):
        with ctx.store.write() as db:
            ctx.jobs.enqueue(db, "consult", str(n))
    return sa.select(sa.func.count()).where(audit.entries.c.event == "consulted")


def exercises(ctx, count):
    """The product's heaviest job, which also computes a good deal between its calls."""
    ordered = [jobs.start(ctx, records.Order(injects=INJECTS, seed=n))[0] for n in range(count)]
    table = records.exercises
    return sa.select(sa.func.count()).where(table.c.id.in_(ordered), table.c.state == "draft")


# Each queues its jobs, and gives the query that counts those that are done.
KINDS = {"five model calls": consultations, f"an exercise of {INJECTS} injects": exercises}


def worker(url, ready, finished):
    """What `vieraugen worker` runs, with the scripted model in it."""
    model = ScriptedModel(otherwise=lambda prompt: faithful(prompt) if prompt.schema else "Yes.")
    desk = Desk("waiting", jobs={"consult": consult})
    with new_office(database_url=url, model=model, desks=[desk]) as office:
        office.exercises.new(injects=INJECTS)  # warms up
        model.delay = CALL_SECONDS
        with working(office.ctx):
            ready.wait()
            finished.wait()


@contextmanager
def crew(url, workers):
    ready, finished = PROCESSES.Barrier(workers + 1), PROCESSES.Event()
    with new_office(database_url=url) as office:
        office.ctx.jobs.prepare()
        processes = [
            PROCESSES.Process(target=worker, args=[url, ready, finished], daemon=True)
            for _ in range(workers)
        ]
        for process in processes:
            process.start()
        ready.wait(PATIENCE_SECONDS)
        yield office.ctx
        finished.set()
        for process in processes:
            process.join()


def seconds_for(ctx, queue, count):
    """From queueing the first job until the last is done."""
    started = time.perf_counter()
    done = queue(ctx, count)
    while (taken := time.perf_counter() - started) < PATIENCE_SECONDS:
        with ctx.store.read() as db:
            if db.scalar(done) == count:
                return taken
        time.sleep(0.05)
    raise TimeoutError("not every job was done exactly once")


def compare_workers(fresh_url, count):
    print(f"\n{count} jobs on PostgreSQL; each worker runs {JOBS_AT_ONCE} at once")
    head("job", "workers", "seconds", "jobs a minute", "against one")
    alone = {}
    for workers in (1, 4):
        with crew(fresh_url(), workers) as ctx:
            for kind, queue in KINDS.items():
                taken = seconds_for(ctx, queue, count)
                ratio = f"{alone.setdefault(kind, taken) / taken:.1f}×"
                row(kind, workers, f"{taken:.1f}", f"{count / taken * 60:.0f}", ratio)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=128)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, running_postgres() as server:

        def on_postgresql():
            name = f"bench_{uuid.uuid4().hex}"
            administer(server.url, f"CREATE DATABASE {name}")
            return f"{server.url}/{name}"

        def on_sqlite():
            return f"sqlite:///{tempfile.mkdtemp(dir=folder)}/vieraugen.db"

        if asked.conversations:
            databases = {"SQLite": on_sqlite, "PostgreSQL": on_postgresql}
            compare_conversations(databases, asked.conversations)
        if asked.jobs:
            compare_workers(on_postgresql, asked.jobs)


if __name__ == "__main__":
    main()
