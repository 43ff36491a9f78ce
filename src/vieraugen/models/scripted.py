"""A model that says what a test tells it to."""

import asyncio
import re
from collections import deque
from collections.abc import Callable, Mapping

from vieraugen.models.model import Model, OnText, Prompt, Reply, Usage
from vieraugen.models.schemas import one_line

Answer = str | Mapping[str, object] | Exception
Step = Answer | Callable[[Prompt], Answer]


class ScriptedModel(Model):
    """Gives its steps in order: text, an object as JSON, an error, or a function of the prompt.

    A call beyond the script fails, unless `otherwise` answers it. Tokens are estimated at four
    characters each.
    """

    name = "scripted"
    first_pause = 0.0

    def __init__(self, *steps: Step, otherwise: Step | None = None, delay: float = 0) -> None:
        self.steps = deque(steps)
        self.otherwise = otherwise
        self.delay = delay
        self.prompts: list[Prompt] = []
        self._surplus: list[str] = []

    def will_say(self, *steps: Step) -> None:
        self.steps.extend(steps)

    def assert_finished(self) -> None:
        """Fails on a surplus call or an unused step, even if the caller swallowed the error."""
        if self._surplus or self.steps:
            raise AssertionError(f"surplus calls: {self._surplus}, unused: {list(self.steps)}")

    async def _call(self, prompt: Prompt, on_text: OnText) -> Reply:
        self.prompts.append(prompt)
        step = self.steps.popleft() if self.steps else self.otherwise
        if step is None:
            self._surplus.append(prompt.text)
            raise AssertionError(f"the script has no step for: {prompt.text}")
        await asyncio.sleep(self.delay)
        answer = step(prompt) if callable(step) else step
        if isinstance(answer, Exception):
            raise answer
        text = answer if isinstance(answer, str) else one_line(answer)
        for word in re.findall(r"\s*\S+\s*", text):
            on_text(word)
        turns = (*prompt.examples, *prompt.history)
        size = len(prompt.system + prompt.text) + sum(len(t.user + t.assistant) for t in turns)
        return Reply(text, Usage(prompt_tokens=size // 4, written_tokens=len(text) // 4))
