from datetime import timedelta
from decimal import Decimal
from typing import get_args

import pytest

from tests.desks.exercises.stories import MONDAY, inject, ransomware
from vieraugen.desks.exercises import demo_bank
from vieraugen.desks.exercises.dora.assessment import assess
from vieraugen.desks.exercises.dora.coverage import coverage
from vieraugen.desks.exercises.estate import Estate
from vieraugen.desks.exercises.injects import Objective
from vieraugen.desks.exercises.profile import EarlierIncident, Profile

BANK = Estate(demo_bank.assets("en"))
AT_HOME = demo_bank.profile("en").model_copy(update={"member_states": 1})
CARDS_DOWN = inject(1, 30, effects={"EXT-CARD-01": "offline"})


def assessed(injects, profile=AT_HOME, until=None):
    return assess(profile, BANK, injects, MONDAY, until)


def test_an_outage_becomes_major_between_two_injects_once_it_passes_two_hours():
    found = assessed([CARDS_DOWN, inject(2, 600)])
    assert (found.major_minute, found.classification.point) == (151, "8(1)(b)")
    assert [(minute, threshold.point) for minute, threshold in found.thresholds] == [
        (30, "9(1)(a)"),
        (30, "9(1)(b)"),
        (151, "9(3)(b)"),
        (175, "9(1)(d)"),
        (531, "9(6)"),
    ]
    assert found.deadlines()[0].due == MONDAY + timedelta(minutes=151, hours=4)


def test_an_outage_of_exactly_two_hours_needs_no_report():
    back = inject(2, 150, "RECOVERY", {"EXT-CARD-01": "online"}, facts=["restored"])
    found = assessed([CARDS_DOWN, back], until=3000)
    assert (found.major_minute, found.deadlines()) == (None, [])
    assert (found.impact.duration, found.impact.cost) == (timedelta(hours=2), Decimal(24_000))


def test_a_second_member_state_makes_the_same_outage_major_at_once():
    assert assessed([CARDS_DOWN], demo_bank.profile("en")).major_minute == 30


def test_a_redundant_system_keeps_the_services_up():
    found = assessed([inject(1, 0, effects={"SRV-DC-01": "offline"})], until=600)
    assert (found.impact.services, found.major_minute) == ((), None)


def test_encrypting_personal_data_brings_all_four_reports():
    found = assessed(ransomware())
    assert (found.major_minute, found.classification.point) == (60, "8(1)(a)")
    assert [(d.report, found.minute(d.due)) for d in found.deadlines() if d.report != "final"] == [
        ("initial", 300),
        ("intermediate", 300 + 72 * 60),
        ("data_breach", 60 + 72 * 60),
    ]
    assert found.minute(found.deadlines({"initial": 100})[1].due) == 100 + 72 * 60


def test_no_period_runs_before_the_firm_is_aware():
    unseen = inject(1, 0, "SUSPICIOUS_ACTIVITY", facts=["access", "privileges"])
    assert assessed([unseen]).deadlines() == []
    found = assessed([unseen, inject(2, 500)])
    assert (found.major_minute, found.minute(found.deadlines()[0].due)) == (0, 740)


def test_what_the_profile_leaves_out_is_shown_as_an_assumption():
    stated = assessed([CARDS_DOWN]).assumptions
    bare = assessed([CARDS_DOWN], Profile()).assumptions
    assert (len(stated), len(bare)) == (1, 8)
    assert sum(BANK["EXT-CARD-01"].functions[0] in text.en for text in bare) == 4


def test_coverage_lists_every_duty_with_the_injects_that_test_it():
    duties = {duty.objective: duty for duty in coverage(ransomware())}
    assert set(duties) == set(get_args(Objective))
    assert (duties["classify"].injects, duties["report"].injects) == (("INJ-002",), ())
    assert all(duty.text.de for duty in duties.values())


@pytest.mark.parametrize(
    ("days_ago", "cause", "small", "point"),
    [
        (30, "provider_failure", False, "8(2)"),
        (190, "provider_failure", False, None),
        (30, "ddos", False, None),
        (30, "provider_failure", True, None),
    ],
)
def test_two_short_outages_of_one_cause_within_six_months_add_up(days_ago, cause, small, point):
    earlier = EarlierIncident(
        incident_day=MONDAY.date() - timedelta(days_ago),
        scenario=cause,
        service_down=BANK["EXT-CARD-01"].functions[0],
        downtime_minutes=90,
    )
    profile = AT_HOME.model_copy(update={"earlier_incidents": (earlier,), "small_entity": small})
    found = assessed([CARDS_DOWN], profile.facing("provider_failure"), until=100)
    assert (found.classification.point, found.major_minute) == (point, point and 61)
