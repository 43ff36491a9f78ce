"""From a name such as `ollama:qwen3` to a model."""

from pathlib import Path

from vieraugen.errors import BadInput, ModelError
from vieraugen.models.model import Model, OnText, Prompt, Readiness, Reply
from vieraugen.texts import say

HOSTED = ("openai", "anthropic", "google", "ollama")


class NoModel(Model):
    name = "none"

    async def _call(self, prompt: Prompt, on_text: OnText) -> Reply:
        raise ModelError("model.none")

    def readiness(self) -> Readiness:
        return Readiness("off", say("model.none"))


def connect(
    name: str,
    *,
    api_key: str | None = None,
    base_url: str | None = None,
    timeout: float = 120,
    cache: Path | None = None,
) -> Model:
    """Nothing is loaded or contacted before the first call."""
    provider, _, rest = name.strip().partition(":")
    if provider == "none" and not rest:
        return NoModel()
    if provider == "local" and rest:
        from vieraugen.models.embedded.client import EmbeddedModel
        from vieraugen.settings import Settings

        return EmbeddedModel(rest, cache or Settings().cache, timeout)
    if provider in HOSTED and rest:
        from vieraugen.models.hosted import HostedModel

        return HostedModel(provider, rest, api_key, base_url, timeout)
    raise BadInput("model.unknown", name=name)
