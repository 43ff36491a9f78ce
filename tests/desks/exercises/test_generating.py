"""Generation as people start it: by command, from chat, and as a job that stops and goes on."""

import threading

import pytest

from tests.desks.exercises.authors import chatty, faithful, role, writing
from tests.support.postgres import on_both_databases
from vieraugen.desks.exercises.generation import jobs
from vieraugen.desks.exercises.records import Order
from vieraugen.errors import ModelError, Refused
from vieraugen.texts import say


def test_exercise_new_prints_the_documented_fields(cli, tmp_path):
    (tmp_path / "assets.csv").write_text("name,criticality\nledger-1,critical\nportal-2,low\n")
    options = ["--scenario", "ransomware", "--assets", tmp_path / "assets.csv", "--injects", 6]
    (line,) = cli("exercise", "new", *options, "--seed", 3, "--plain", "--json").lines
    assert (line["id"], len(line["injects"]), line["discarded"], line["model_calls"]) == (
        1,
        6,
        [],
        0,
    )
    first = line["injects"][0]
    assert (first["inject_id"], first["time_offset"]) == ("INJ-001", "T+00:00")
    assert first["status"] == "verified"
    assert set(first["technical_metadata"]["affected_assets"]) < {"ledger-1", "portal-2"}


def test_without_a_model_the_command_fails_and_names_the_ways_out(cli):
    ran = cli("exercise", "new")
    assert ran.status == 1
    assert "exercise resume 1" in ran.err
    assert "--plain" in ran.err


@pytest.mark.parametrize("option", [("--injects", 0), ("--injects", 999), ("--scenario", "flood")])
def test_an_impossible_order_makes_no_exercise(cli, option):
    assert cli("exercise", "new", "--plain", *option).status == 1
    assert cli("exercise", "list", "--json").lines == []


def test_after_a_failure_it_goes_on_without_writing_anything_twice(office, model):
    model.will_say(*[faithful] * 2, ModelError(say("attack.none")))
    failed = office.exercises.new(seed=4)
    assert (failed.state, len(failed.injects), failed.releasable) == ("failed", 4, False)
    model.will_say(*[faithful] * 2)
    resumed = office.exercises.resume(failed.id)
    unbroken = office.exercises.new(seed=4, plain=True)
    assert [i.content for i in resumed.injects] == [i.content for i in unbroken.injects]
    assert resumed.model_calls == 5
    with pytest.raises(Refused):
        office.exercises.resume(failed.id)


def test_stop_breaks_off_the_call_and_keeps_what_was_written(office, model):
    begun = threading.Event()

    def then_hang(prompt):
        model.delay = 600
        begun.set()
        return faithful(prompt)

    model.will_say(faithful, then_hang)
    model.otherwise = faithful
    exercise_id, job = jobs.start(office.ctx, Order(language="en"))
    worker = threading.Thread(target=office.ctx.jobs.finish, args=[job])
    worker.start()
    begun.wait()
    while len(office.exercises.get(exercise_id).injects) < 4:
        worker.join(0.02)
    jobs.stop(office.ctx, exercise_id)
    worker.join()
    stopped = office.exercises.get(exercise_id)
    assert (stopped.state, len(stopped.injects)) == ("stopped", 4)
    model.delay = 0
    assert office.exercises.resume(exercise_id).releasable


def test_the_critics_log_has_every_decision_and_keeps_text_as_text(office, model, cli, tmp_path):
    boast = "``` # SRV-APP-99 was broken into, says the model with some pride."
    model.will_say(faithful, writing(lambda _: boast))
    model.otherwise = chatty
    office.exercises.new(injects=2)
    cli("exercise", "critic-log", 1, "--output", tmp_path)
    log = (tmp_path / "CRITIC_AUDIT_LOG.md").read_text("utf-8")
    heads = [line for line in log.splitlines() if line.startswith("## INJ-001")]
    assert [head.partition(" · ")[2] for head in heads] == [
        "rules · rejected",
        "model · passed",
    ]
    assert "````text\n``` # SRV-APP-99" in log
    assert [role(prompt) for prompt in model.prompts].count("critic") == 2


def test_the_chat_orders_an_exercise_and_asks_if_the_scenario_is_open(office, model):
    plan = {"tools": ["new_exercise"]}
    model.will_say(plan, {"scenario": "unstated"}, plan, {"scenario": "ddos"})
    assert "Which scenario" in office.ask("Make us a crisis exercise").answer
    answer = office.ask("Erstelle bitte eine Übung zu DDoS mit 8 Injects")
    (ordered,) = office.exercises.list()
    assert (ordered.order.scenario, ordered.order.injects, ordered.order.language) == (
        "ddos",
        8,
        "de",
    )
    assert (answer.route[0], answer.proposals) == ("exercise_agent", [])


@on_both_databases
def test_an_exercise_is_stored_as_it_was_made(office, model):
    model.otherwise = faithful
    made = office.exercises.new(injects=3)
    assert made.releasable
    assert office.exercises.list() == [made]
