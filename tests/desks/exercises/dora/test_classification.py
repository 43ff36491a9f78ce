import json
import re
from datetime import timedelta
from decimal import Decimal

import pytest

from vieraugen.desks.exercises.dora.classification import Impact, ServiceImpact, Share, classify

SECOND = timedelta(seconds=1)


def service(critical=True, **facts):
    return Impact(services=(ServiceImpact("Payments", critical, **facts),))


def hours(count):
    return timedelta(hours=count)


# The point, its words in the regulation, an impact exactly at the limit, and one just past it.
EDGES = [
    (
        "9(1)(a)",
        "higher than 10 % of all clients",
        service(clients=Share(100, 1000)),
        service(clients=Share(101, 1000)),
    ),
    (
        "9(1)(b)",
        "higher than 100 000",
        service(clients=Share(100_000, 5_000_000)),
        service(clients=Share(100_001, 5_000_000)),
    ),
    (
        "9(1)(c)",
        "higher than 30 % of all financial counterparts",
        service(counterparts=Share(3, 10)),
        service(counterparts=Share(4, 10)),
    ),
    (
        "9(1)(d)",
        "higher than 10 % of the daily average number",
        service(transactions=Share(50, 500)),
        service(transactions=Share(51, 500)),
    ),
    (
        "9(1)(e)",
        "higher than 10 % of the daily average value",
        service(transaction_value=Share(Decimal("10.00"), 100)),
        service(transaction_value=Share(Decimal("10.01"), 100)),
    ),
    ("9(1)(f)", "identified as relevant", service(), service(relevant_clients=True)),
    ("9(2)", "reputational impact", Impact(), Impact(reputation=True)),
    ("9(3)(a)", "longer than 24 hours", Impact(hours(24)), Impact(hours(24) + SECOND)),
    (
        "9(3)(b)",
        "longer than 2 hours",
        service(downtime=hours(2)),
        service(downtime=hours(2) + SECOND),
    ),
    (
        "9(3)(b)",
        "that support critical or important functions",
        service(critical=False, downtime=hours(9)),
        service(downtime=hours(9)),
    ),
    ("9(4)", "two or more Member States", Impact(member_states=1), Impact(member_states=2)),
    ("9(5)(a)", "adverse impact", Impact(), Impact(data_harmed=True)),
    (
        "9(5)(b)",
        "may result in data losses",
        Impact(intrusion=True),
        Impact(intrusion=True, data_at_risk=True),
    ),
    (
        "9(6)",
        "exceed 100 000 euro",
        Impact(cost=Decimal("100000.00")),
        Impact(cost=Decimal("100000.01")),
    ),
]


@pytest.mark.parametrize(("point", "words", "at_limit", "past_it"), EDGES)
def test_a_threshold_is_met_only_past_its_limit(point, words, at_limit, past_it):
    assert classify(at_limit).thresholds == ()
    assert [threshold.point for threshold in classify(past_it).thresholds] == [point]


@pytest.mark.parametrize(("point", "words"), [edge[:2] for edge in EDGES])
def test_each_limit_stands_in_the_point_that_is_cited(shared_data, point, words):
    acts = json.loads((shared_data / "exercises/dora-articles.json").read_text("utf-8"))["acts"]
    act = next(act for act in acts if act["act"].endswith("2024/1772"))
    text = next(article["text"] for article in act["articles"] if article["number"] == "9")
    paragraph, *letter = re.findall(r"\((\w)\)", point)
    text = re.split(r"(?m)^\d\.\s", text)[int(paragraph)]
    if letter:
        text = re.split(r"(?m)^\(\w\)$", text)[ord(letter[0]) - ord("a") + 1]
    assert words in " ".join(text.split())


@pytest.mark.parametrize(
    ("impact", "point"),
    [
        (Impact(critical_systems=True), None),
        (Impact(critical_systems=True, reputation=True), None),
        (Impact(critical_systems=True, reputation=True, member_states=2), "8(1)(b)"),
        (Impact(reputation=True, member_states=2, cost=Decimal(10**6)), None),
        (service(clients=Share(200_000, 200_000), transactions=Share(9, 10)), None),
        (Impact(hours(30), service(downtime=hours(30)).services), None),
        (service(clients=Share(2, 10), downtime=hours(3)), "8(1)(b)"),
        (Impact(intrusion=True), None),
        (Impact(intrusion=True, reputation=True, member_states=2), "8(1)(b)"),
        (Impact(intrusion=True, data_at_risk=True), "8(1)(a)"),
        (Impact(intrusion=True, data_at_risk=True, data_harmed=True), "8(1)(a)"),
        (Impact(critical_systems=True, data_harmed=True), None),
    ],
)
def test_major_needs_critical_services_and_an_intrusion_or_two_criteria(impact, point):
    assert classify(impact).point == point
