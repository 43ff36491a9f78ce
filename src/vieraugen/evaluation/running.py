"""Asks every case, as often as wanted, and judges each attempt."""

from collections.abc import Iterator, Sequence

from vieraugen.core.model_choice import Models
from vieraugen.errors import ModelError
from vieraugen.evaluation.cases import Case
from vieraugen.evaluation.judging import judge
from vieraugen.evaluation.sandbox import Sandbox
from vieraugen.evaluation.scores import Result

_MOST_FAILURES_IN_A_ROW = 5


def results(
    sandbox: Sandbox, models: Models, cases: Sequence[Case], tries: int
) -> Iterator[Result]:
    """Round by round: asked twice in a row, a case would find its whole prompt in the cache."""
    failures = 0
    for try_number in range(1, tries + 1):
        for case in cases:
            attempt = sandbox.attempt(case, models)
            verdict = judge(case, attempt)
            yield Result(case, try_number, attempt, verdict)
            failures = failures + 1 if verdict.has("failed") else 0
            if failures == _MOST_FAILURES_IN_A_ROW:
                cause = verdict.faults[0].detail
                raise ModelError("evaluation.keeps_failing", times=failures, cause=cause)
