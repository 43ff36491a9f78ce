"""Real processes, killed between approval and delivery: at each named point, and at random."""

import random
import signal
import time
from collections import Counter
from contextlib import nullcontext
from typing import get_args

import pytest

from tests.support import firm
from tests.support.outgoing import assert_each_effect_happened_once
from tests.support.postgres import on_both_databases
from tests.support.processes import FORKING, command, kill
from tests.support.waiting import until
from vieraugen import Office
from vieraugen.core import approval, cards
from vieraugen.core.worker import working
from vieraugen.store.faults import Point

pytestmark = on_both_databases
POINTS = get_args(Point)


@pytest.fixture
def killed_at(spawn):
    def run(point, *arguments):
        process = spawn(command, arguments, VIERAUGEN_KILL_AT=point)
        process.join(120)
        assert process.exitcode == -signal.SIGKILL

    return run


def approving(card):
    return "proposals", "approve", card.id, "--revision", card.revision


def left_by(point):
    return {"approval.before_commit": "open", "effect.committed": "done"}.get(point, "approved")


@pytest.mark.parametrize("point", [point for point in POINTS if not point.startswith("mail.")])
def test_approving_again_finishes_the_one_invoice(office, draft, recipient, killed_at, point):
    killed_at(point, *approving(draft))
    assert office.proposals.get(draft.id).status == left_by(point)
    assert office.proposals.approve(draft.id, revision=1).status == "done"
    assert_each_effect_happened_once(office, recipient)


@pytest.mark.parametrize("point", POINTS)
def test_a_mail_goes_out_once_or_waits_for_a_person(
    office, covering_mail, recipient, killed_at, point
):
    killed_at(point, *approving(covering_mail))
    assert office.proposals.get(covering_mail.id).status == left_by(point)
    card = office.proposals.approve(covering_mail.id, revision=1)
    if point.startswith("mail."):
        arrived = recipient.count(card)
        assert (card.status, card.result.state) == ("failed", "unknown")
        assert arrived == (point == "mail.handed_over")
        card = office.proposals.retry(card.id, happened=bool(arrived))
    assert (card.status, card.result.state) == ("done", "sent")
    assert_each_effect_happened_once(office, recipient)


def test_a_worker_takes_over_from_a_dead_command_and_a_dead_worker(
    office, draft, recipient, killed_at, spawn
):
    killed_at("approval.committed", *approving(draft))
    killed_at("effect.delivered", "worker")
    spawn(command, ["worker"])
    until(lambda: office.proposals.get(draft.id).status == "done", seconds=120)
    assert_each_effect_happened_once(office, recipient)


def issue_and_send_for_ever(progress, with_worker):
    """Reports each invoice and mail that it has finished. A worker beside it is as in `serve`."""
    with Office.open() as office, working(office.ctx) if with_worker else nullcontext():
        office.ctx.jobs.prepare()
        progress.send(None)
        while True:
            waiting = office.proposals.list("open", limit=1)
            card = waiting[0] if waiting else office.proposals.create("invoice.issue", firm.DRAFT)
            progress.send(approval.approve(office.ctx, card.id, card.revision).id)


@pytest.mark.parametrize("kills", [4, pytest.param(200, marks=pytest.mark.soak)])
def test_killed_at_random_nothing_is_lost_or_doubled(office, draft, recipient, spawn, kills):
    chance, approved, struck = random.Random(7), set(), Counter()
    pace = None
    for _ in range(kills + 1):
        progress, sender = FORKING.Pipe(duplex=False)
        process = spawn(issue_and_send_for_ever, sender, chance.random() < 0.2)
        assert progress.poll(120) and progress.recv() is None
        if pace is None:
            # The first round only learns how long an invoice and its mail take on this machine.
            started = time.monotonic()
            approved.update(progress.recv() for _ in range(2) if progress.poll(120))
            pace = time.monotonic() - started
        else:
            time.sleep(chance.uniform(0, pace))
        kill(process)
        assert process.exitcode == -signal.SIGKILL
        while progress.poll():
            approved.add(progress.recv())
        with office.ctx.store.read() as db:
            newest = cards.newest(db, limit=5)
        approved.update(card.id for card in newest if card.status != "open")
        struck[newest[0].action, newest[0].status] += 1

    # From here on nobody approves again: a worker alone has to finish what is left.
    spawn(command, ["worker"])
    until(lambda: not office.proposals.list("approved"), seconds=300)
    unsure = office.proposals.list("failed")
    for card in unsure:
        assert card.result.state == "unknown"
        office.proposals.retry(card.id, happened=bool(recipient.count(card)))
    assert approved <= {card.id for card in office.proposals.list("done")}
    assert_each_effect_happened_once(office, recipient)
    print(f"{len(approved)} approvals, {len(unsure)} mails unknown; left as: {dict(struck)}")
    if kills >= 100:
        assert struck["invoice.issue", "approved"] and struck["mail.send", "approved"]
