import json
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from vieraugen.desks.exercises.dora.deadlines import Reporter

BERLIN = ZoneInfo("Europe/Berlin")
BANK, BROKER = Reporter("DE", BERLIN, True), Reporter("DE", BERLIN, False)
FRENCH_BROKER = Reporter("FR", ZoneInfo("Europe/Paris"), False)

# 2 March 2026 is a Monday. Clocks go forward on 29 March; Easter is on 5 April.
EDGES = [
    (BANK, "initial", ["03-02 09:00", "03-02 10:00"], "03-02 14:00", "5(1)(a)"),
    (BANK, "initial", ["03-02 09:00", "03-03 07:00"], "03-03 09:00", "5(1)(a)"),
    (BANK, "initial", ["03-02 09:00", "03-03 09:00"], "03-03 09:00", "5(1)(a)"),
    (BANK, "initial", ["03-02 09:00", "03-03 09:01"], "03-03 13:01", "5(2)"),
    (BANK, "initial", ["03-06 20:00", "03-06 21:00"], "03-07 01:00", "5(1)(a), 5(5)"),
    (BROKER, "initial", ["03-06 20:00", "03-06 21:00"], "03-09 12:00", "5(1)(a), 5(4)"),
    (BROKER, "initial", ["03-06 19:00", "03-06 19:59"], "03-06 23:59", "5(1)(a)"),
    (BROKER, "initial", ["03-08 20:00", "03-08 21:00"], "03-09 01:00", "5(1)(a)"),
    (BANK, "intermediate", ["03-02 14:00"], "03-05 14:00", "5(1)(b)"),
    (BANK, "intermediate", ["03-27 14:00"], "03-30 15:00", "5(1)(b)"),
    (BANK, "intermediate", ["03-31 14:00"], "04-03 14:00", "5(1)(b), 5(5)"),
    (BROKER, "intermediate", ["03-31 14:00"], "04-07 12:00", "5(1)(b), 5(4)"),
    (BROKER, "intermediate", ["07-11 10:00"], "07-14 10:00", "5(1)(b)"),
    (FRENCH_BROKER, "intermediate", ["07-11 10:00"], "07-15 12:00", "5(1)(b), 5(4)"),
    (BANK, "final", ["03-10 14:00"], "04-10 14:00", "5(1)(c)"),
    (BANK, "final", ["03-31 14:00"], "04-30 14:00", "5(1)(c)"),
    (BANK, "final", ["01-30 14:00"], "03-02 12:00", "5(1)(c), 5(4)"),
]


def at(text):
    return datetime.fromisoformat(f"2026-{text}").replace(tzinfo=BERLIN)


@pytest.mark.parametrize(("reporter", "report", "since", "due", "points"), EDGES)
def test_a_report_falls_due_as_article_5_says(reporter, report, since, due, points):
    deadline = getattr(reporter, report)(*map(at, since))
    assert (deadline.due, deadline.article) == (at(due), f"2025/301 Art. {points}")


def test_a_weekend_does_not_move_the_data_breach_notification():
    assert BROKER.data_breach(at("03-04 10:00")).due == at("03-07 10:00")


@pytest.mark.parametrize(
    ("paragraph", "words"),
    [
        (1, "within four hours from the classification"),
        (1, "no later than 24 hours from the moment the financial entity has become aware"),
        (1, "within 72 hours from the submission of the initial notification"),
        (1, "no later than one month after"),
        (2, "has not classified an ICT-related incident as major within 24 hours"),
        (4, "by noon of the next working day"),
        (5, "an initial notification or an intermediate report by credit institutions"),
    ],
)
def test_each_period_stands_in_the_paragraph_that_is_cited(shared_data, paragraph, words):
    acts = json.loads((shared_data / "exercises/dora-articles.json").read_text("utf-8"))["acts"]
    act = next(act for act in acts if act["act"].endswith("2025/301"))
    text = next(article["text"] for article in act["articles"] if article["number"] == "5")
    start = f"\n\n{text}".split(f"\n\n{paragraph}.")[1].split(f"\n\n{paragraph + 1}.")[0]
    assert words in " ".join(start.split())
