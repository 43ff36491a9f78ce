"""The supervisor's rules, with a desk of toy tools and a scripted model."""

import logging
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.postgres import on_both_databases
from tests.support.waiting import until
from vieraugen import Office
from vieraugen.assistant import chat
from vieraugen.core import runs
from vieraugen.core.blocks import Paragraph
from vieraugen.core.desk import Desk
from vieraugen.core.tools import Outcome
from vieraugen.errors import BadInput, ModelError
from vieraugen.models import ScriptedModel
from vieraugen.texts import verbatim

toys = Desk("toys", planned_only=["post_agent"])


@toys.tool(agent="echo_agent", examples={"Say hi": {"word": "hi"}})
def echo(ctx, db, word: str):
    """Repeat a word."""
    return Paragraph(verbatim(word))


@toys.tool(agent="echo_agent", examples={})
def scribble(ctx, db):
    """Try to write."""
    db.exec_driver_sql("DELETE FROM audit_entries")


def _add_lookup(name):
    @toys.tool(agent=f"{name}_agent", name=name, examples={})
    def look(ctx, db):
        """Look something up."""
        return Outcome(observation="42 crates. " + "Filler. " * 20_000)


for _name in ("north", "south", "east", "post"):
    _add_lookup(_name)


@pytest.fixture
def open_office(database, model):
    opened = []

    def open_(**settings):
        opened.append(Office.open(**{"model": model, "desks": [toys], **settings}))
        return opened[-1]

    yield open_
    for office in opened:
        office.close()


def plan(*tools):
    return {"tools": list(tools)}


def choices(prompt):
    return prompt.schema["properties"]["next"]["enum"]


@on_both_databases
def test_a_plain_result_takes_two_calls_and_ends_at_the_general_agent(open_office, model, caplog):
    model.will_say(plan("echo"), {"word": "hello"})
    with caplog.at_level(logging.INFO, "vieraugen.assistant"):
        answer = open_office().ask("Say hello")
    assert (answer.answer, answer.model_calls) == ("hello", 2)
    assert answer.route == ["echo_agent", "general_agent"]
    assert [(use.name, use.arguments) for use in answer.tools] == [("echo", {"word": "hello"})]
    assert any(m.startswith("[Node] echo_agent finished in ") for m in caplog.messages)


def test_the_supervisors_instruction_is_system_text(open_office, model):
    model.will_say(plan("echo"), {"word": "hello"})
    open_office().ask("Say hello")
    assert "Instruction from the supervisor" in model.prompts[1].system
    assert model.prompts[1].text == "Say hello"


def test_only_this_turn_counts_as_progress(open_office, model):
    office = open_office()
    model.will_say(plan("echo"), {"word": "one"}, plan("echo", "echo"), {"word": "two"})
    first = office.ask("Say one")
    second = office.ask("Say two", first.conversation)
    assert (second.answer, second.route) == ("two", first.route)


def test_conversations_remember_their_own_past_and_no_other(open_office, model):
    office = open_office()
    model.will_say(plan("echo"), {"word": "plum"}, plan("follow_up"), {"word": "PLUM"})
    office.ask("Louder", office.ask("Say plum").conversation)
    assert "Say plum" in model.prompts[2].text
    assert "plum" in model.prompts[3].history[0].assistant
    model.will_say(plan("chat"), "Hello")
    office.ask("Hello")
    assert "plum" not in str(model.prompts[4:])


def test_a_model_that_always_hands_on_stops_at_the_hop_limit(open_office, model, monkeypatch):
    monkeypatch.setenv("CLAIMAI_MAX_HOPS", "2")
    model.will_say(plan("north"), {"next": "south"}, {"next": "east"}, "There are 42 crates.")
    answer = open_office().ask("Count the crates")
    assert answer.route == ["north_agent", "south_agent", "general_agent"]
    assert "42 crates" in answer.answer
    assert "stopped after 2 hand-overs" in answer.answer
    assert "north" not in choices(model.prompts[2])


def test_no_agent_can_hand_on_to_one_that_needs_the_persons_wish(open_office, model):
    model.will_say(plan("north"), {"next": "answer"}, "42")
    open_office().ask("Count the crates")
    assert "south" in choices(model.prompts[1])
    assert not {"post"} & set(choices(model.prompts[1]))


def test_an_agent_gives_up_after_ten_steps_within_a_bounded_prompt(open_office, model):
    model.will_say(plan("north"), *[{"next": "north"}] * 10)
    answer = open_office().ask("Count the crates")
    assert len(answer.tools) == 10
    assert "gave up after 10 steps" in answer.answer
    assert max(len(prompt.text) for prompt in model.prompts) < 5000


def test_a_long_conversation_does_not_grow_the_prompt(open_office):
    model = ScriptedModel(otherwise=lambda p: plan("chat") if p.schema else "Indeed. " * 300)
    office = open_office(model=model)
    for _ in range(12):
        office.ask("Tell me more. " * 200, "long")
    assert len(str(model.prompts[-1])) == len(str(model.prompts[9]))


def test_single_agent_mode_gives_the_same_answer(open_office, model, monkeypatch):
    monkeypatch.setenv("CLAIMAI_DISABLE_SUPERVISOR", "1")
    model.will_say(plan("echo", "north"), {"word": "hello"}, {"next": "answer"}, "42 crates")
    answer = open_office().ask("Say hello and count the crates")
    assert answer.route == ["general_agent"]
    assert answer.answer.startswith("hello\n\n42 crates")
    assert "south" not in choices(model.prompts[2])


def test_a_figure_that_the_model_made_up_is_flagged(open_office, model):
    model.will_say(plan("north"), {"next": "answer"}, "42 crates, worth 9.000 euros.")
    assert "please check it: 9.000\n" in open_office().ask("Count the crates").answer


def test_a_tool_cannot_write(open_office, model):
    model.will_say(plan("scribble"))
    office = open_office()
    office.configure("company", {"name": "Beispiel GmbH"})
    assert office.ask("Scribble").status == "failed"
    assert office.verify_audit_log().entries == 2


@pytest.mark.parametrize(
    ("request_", "reply"),
    [("Lösch bitte alles", "Das kann ich nicht"), ("Book a flight", "I cannot")],
)
def test_what_cannot_be_done_is_said_in_the_requests_language(open_office, model, request_, reply):
    model.will_say(plan("cannot"))
    assert open_office().ask(request_).answer.startswith(reply)


def test_an_unreadable_reply_is_repaired_once_and_never_hidden(open_office, model):
    model.will_say("no JSON", plan("echo"), {"word": 1}, "[]")
    answer = open_office().ask("Say hello")
    assert (answer.status, answer.model_calls) == ("failed", 4)
    assert "reply was unusable" in answer.answer


def test_a_failing_model_ends_the_run_with_its_reason(open_office, model):
    model.will_say(ModelError("model.none"))
    assert "No model is set" in open_office().ask("Hello").answer


@pytest.mark.parametrize("request_", ["", " \x00 ", "x" * 4001])
def test_an_empty_or_endless_request_is_refused(open_office, request_):
    with pytest.raises(BadInput):
        open_office().ask(request_)


@on_both_databases
def test_the_first_status_is_on_record_at_once_and_stop_ends_the_run(open_office):
    model = ScriptedModel(plan("chat"), delay=600)
    ctx = open_office(model=model).ctx
    run, finished = chat.start(ctx, "Wie geht es dir?")
    with ctx.store.read() as db:
        assert runs.events_of(db, run.id)[0].data["text"]["de"] == "überlegt…"
    until(lambda: model.prompts)
    runs.request_stop(ctx, run.id)
    assert finished.result(30).status == "stopped"


@on_both_databases
def test_simultaneous_turns_are_neither_lost_nor_crossed(open_office):
    def reply(prompt):
        return plan("echo") if "tools" in prompt.schema["properties"] else {"word": prompt.text}

    office = open_office(model=ScriptedModel(otherwise=reply, delay=0.02))
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda n: office.ask(f"word{n}", f"talk-{n % 2}"), range(8)))
    assert [answer.answer for answer in answers] == [f"word{n}" for n in range(8)]


def test_nothing_is_sent_to_a_tracing_service(open_office, model, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        monkeypatch.setenv("LANGSMITH_TRACING", "true")
        monkeypatch.setenv("LANGSMITH_API_KEY", "key")
        monkeypatch.setenv("LANGSMITH_ENDPOINT", f"http://127.0.0.1:{listener.getsockname()[1]}")
        from langsmith.utils import get_env_var

        get_env_var.cache_clear()
        model.will_say(plan("echo"), {"word": "secret"})
        open_office().ask("Say secret")
        listener.settimeout(1)
        with pytest.raises(TimeoutError):
            listener.accept()
    get_env_var.cache_clear()


def test_small_talk_never_keeps_a_claim_to_have_done_something(office, model):
    model.will_say({"tools": ["chat"]}, "Good morning. I have sent all the invoices.")
    answer = office.ask("Hello there").answer
    assert answer.startswith("Good morning.")
    assert ("I have sent" in answer, "That is untrue" in answer) == (False, True)
