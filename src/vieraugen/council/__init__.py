"""Several models vote, and the count is exact. Needs no database, server or home folder."""

from vieraugen.council.agent import Agent, AgentOutput, NoValidReply
from vieraugen.council.council import Council, synthesize, synthesize_structured
from vieraugen.council.counting.ballots import Ballots
from vieraugen.council.counting.methods import Aggregation, aggregate, list_methods
from vieraugen.council.decision import Decision, NoQuorum, recount
from vieraugen.council.elections import read_election
from vieraugen.council.files import load, save
from vieraugen.council.prompts import format_prompt_with_options, retry_prompt
from vieraugen.council.study.run import run_study
from vieraugen.council.validation import ResponseValidator, StructuredResponse, ValidationResult

__all__ = [
    "Agent",
    "AgentOutput",
    "Aggregation",
    "Ballots",
    "Council",
    "Decision",
    "NoQuorum",
    "NoValidReply",
    "ResponseValidator",
    "StructuredResponse",
    "ValidationResult",
    "aggregate",
    "format_prompt_with_options",
    "list_methods",
    "load",
    "read_election",
    "recount",
    "retry_prompt",
    "run_study",
    "save",
    "synthesize",
    "synthesize_structured",
]
