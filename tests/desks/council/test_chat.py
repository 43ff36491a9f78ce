from vieraugen.desks.council import polls
from vieraugen.desks.council.tool import AskCouncil

PLAN = {"tools": [AskCouncil.cue or AskCouncil.name]}


def test_the_council_votes_on_the_options_in_the_request(office, model, backs):
    model.will_say(PLAN, {"options": ["Bonn", "Ulm"]}, backs("Ulm"), backs("Ulm"), backs("Bonn"))
    answer = office.ask("Let the council vote on the new office: Bonn or Ulm?")
    assert (answer.route[0], answer.model_calls, answer.proposals) == ("council_agent", 5, [])
    assert "Result: Ulm" in answer.answer and "67 %" in answer.answer


def test_options_that_the_model_made_up_are_not_put_to_the_vote(office, model):
    model.will_say(PLAN, *[{"options": ["Hamburg", "Leipzig"]}] * 2)
    assert "Which options" in office.ask("Ask the council where we should move.").answer
    assert polls.newest(office.ctx) == []
