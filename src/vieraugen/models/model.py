"""What every model does: a prompt in, text or a schema-checked object out."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import tenacity

from vieraugen.errors import ModelBusy
from vieraugen.models.schemas import Schema, parse_reply
from vieraugen.texts import Text

TRIES = 3
LONGEST_PAUSE = 60.0
OnText = Callable[[str], None]


@dataclass(frozen=True)
class Exchange:
    user: str
    assistant: str


@dataclass(frozen=True)
class Prompt:
    """`system` and `examples` are the prefix that gets cached: keep them the same between calls."""

    system: str
    text: str
    examples: tuple[Exchange, ...] = ()
    history: tuple[Exchange, ...] = ()
    schema: Schema | None = None
    max_tokens: int = 400
    temperature: float | None = None
    seed: int | None = None
    background: bool = False


@dataclass(frozen=True)
class Usage:
    """`prompt_tokens` counts the whole prompt, the `cached_tokens` among them."""

    prompt_tokens: int = 0
    cached_tokens: int = 0
    written_tokens: int = 0
    calls: int = 1


@dataclass(frozen=True)
class Reply:
    text: str
    usage: Usage

    def parsed(self, schema: Schema) -> dict[str, Any]:
        return parse_reply(self.text, schema)


@dataclass(frozen=True)
class Readiness:
    state: Literal["ready", "preparing", "failed", "off"]
    message: Text | None = None
    fraction: float | None = None


class Model(ABC):
    """Cancel the task that awaits a call, and the model stops working on it.

    A `small` one, as runs on a laptop, gets more help from code in choosing its tools.
    """

    name: str
    small = False
    first_pause = 0.5

    async def complete(self, prompt: Prompt, on_text: OnText | None = None) -> Reply:
        """Up to three tries; but none after text has been streamed, which would repeat it."""
        streamed = False

        def forward(text: str) -> None:
            nonlocal streamed
            if on_text:
                streamed = True
                on_text(text)

        def worth_retrying(error: BaseException) -> bool:
            return (
                isinstance(error, ModelBusy)
                and not streamed
                and (error.retry_after or 0) <= LONGEST_PAUSE
            )

        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception(worth_retrying),
            stop=tenacity.stop_after_attempt(TRIES),
            wait=self._pause,
            reraise=True,
        )
        reply: Reply = await retrying(self._call, prompt, forward)
        tries = retrying.statistics["attempt_number"]
        return Reply(reply.text, Usage(**{**vars(reply.usage), "calls": tries}))

    def _pause(self, state: tenacity.RetryCallState) -> float:
        error = state.outcome.exception() if state.outcome else None
        asked = error.retry_after if isinstance(error, ModelBusy) else None
        backoff = tenacity.wait_exponential_jitter(self.first_pause, jitter=self.first_pause)
        return max(asked or 0, backoff(state))

    @abstractmethod
    async def _call(self, prompt: Prompt, on_text: OnText) -> Reply:
        """One try. Raises `ModelBusy` for a fault that may pass, and `ModelError` for any other."""

    def readiness(self) -> Readiness:
        return Readiness("ready")

    async def warm(self, prompts: list[Prompt]) -> None:  # noqa: B027
        """Get ready for these prompts' prefixes ahead of the first call, where that helps."""

    async def close(self) -> None:  # noqa: B027
        """Let go of connections and processes."""
