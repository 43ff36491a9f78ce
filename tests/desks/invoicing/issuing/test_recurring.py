from concurrent.futures import ThreadPoolExecutor

from tests.desks.invoicing.issuing.firm import approve, draft
from tests.support.postgres import on_both_databases
from vieraugen.desks.invoicing.recurring import propose_due


def start(office, **rhythm):
    return approve(office, office.proposals.create("recurring.start", draft(**rhythm)))


def periods(office):
    waiting = reversed(office.proposals.list("open"))
    return [(card.payload["supply_date"][5:], card.payload["supply_end"][5:]) for card in waiting]


@on_both_databases
def test_each_period_arrives_once_as_a_proposal_and_nothing_is_issued(office, clock):
    start(office, first_day="2027-03-31")
    assert periods(office) == []
    clock.set(2027, 6, 1)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(propose_due, [office.ctx] * 3))
    assert periods(office) == [("03-31", "04-29"), ("04-30", "05-30"), ("05-31", "06-29")]
    assert office.invoices.list() == []


def test_in_arrears_a_period_is_proposed_after_its_end_and_none_after_the_last(office, clock):
    start(office, first_day="2027-03-01", last_day="2027-04-30", in_arrears=True)
    assert periods(office) == []
    clock.set(2028, 1, 1)
    propose_due(office.ctx)
    assert periods(office) == [("03-01", "03-31"), ("04-01", "04-30")]


def test_a_stopped_schedule_proposes_no_more(office, clock):
    schedule = start(office, first_day="2027-03-10", every="quarter").record_id
    approve(office, office.proposals.create("recurring.stop", {"schedule": schedule}))
    clock.set(2028, 1, 1)
    propose_due(office.ctx)
    assert periods(office) == [("03-10", "06-09")]
