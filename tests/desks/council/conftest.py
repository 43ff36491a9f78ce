import re

import pytest


@pytest.fixture
def backs():
    """A step of a scripted model: votes for the named option, wherever it is shown."""

    def step(option, reason="Because."):
        def reply(prompt):
            number = int(re.search(rf"(\d+)\. {re.escape(option)}$", prompt.text, re.M)[1])
            if '"ranking"' in prompt.system:
                return {"ranking": [number], "reasoning": reason}
            return {"response": number, "reasoning": reason}

        return reply

    return step
