"""OpenAI and compatible servers, Anthropic, Google and Ollama, through pydantic-ai."""

import asyncio
import os
import threading
from typing import TYPE_CHECKING

from vieraugen.errors import ModelBusy, ModelError
from vieraugen.models.model import Model, OnText, Prompt, Reply, Usage
from vieraugen.secrecy import masked, remember

if TYPE_CHECKING:
    from pydantic_ai.messages import ModelMessage
    from pydantic_ai.models import Model as Client
    from pydantic_ai.models import ModelRequestParameters
    from pydantic_ai.settings import ModelSettings

# The statuses that OpenAI's and Anthropic's own clients retry, beside every 5xx.
_PASSING = (408, 409, 429)
# Reasoning models spend tokens on thinking first, and those count against the limit.
_THINKING_ALLOWANCE = 4000
# Two threads that import pydantic-ai at once find its modules half loaded.
_importing = threading.Lock()


class HostedModel(Model):
    def __init__(
        self, provider: str, model: str, api_key: str | None, base_url: str | None, timeout: float
    ) -> None:
        self.name = f"{provider}:{model}"
        self.small = provider == "ollama"
        self._provider, self._model = provider, model
        self._api_key, self._base_url, self._timeout = api_key, base_url, timeout
        self._client: Client | None = None
        remember(api_key or os.environ.get(f"{provider.upper()}_API_KEY"))

    async def warm(self, prompts: list[Prompt]) -> None:
        await self._connected()

    async def close(self) -> None:
        if self._client:
            # Leaving the model's context closes the HTTP client that its provider made.
            async with self._client:
                self._client = None

    async def _connected(self) -> "Client":
        # The import takes a second or two, which must not stall other conversations.
        client = self._client or await asyncio.to_thread(self._connect)
        self._client = self._client or client
        return self._client

    def _connect(self) -> "Client":
        os.environ["PYDANTIC_AI_NO_VERSION_CHECK"] = os.environ["PYDANTIC_AI_NO_BANNER"] = "1"
        with _importing:
            from pydantic_ai.exceptions import UserError

            try:
                return _client_for(self._provider, self._model, self._api_key, self._base_url)
            except UserError:
                variable = f"{self._provider.upper()}_API_KEY"
                raise ModelError("model.no_key", model=self.name, variable=variable) from None

    async def _call(self, prompt: Prompt, on_text: OnText) -> Reply:
        client = await self._connected()
        from pydantic_ai import exceptions

        try:
            async with asyncio.timeout(self._timeout):
                return await self._stream(client, prompt, on_text)
        except TimeoutError:
            raise ModelBusy("model.timeout", model=self.name, seconds=self._timeout) from None
        except exceptions.ModelHTTPError as error:
            cause = masked(f"HTTP {error.status_code}: {error.body}")[:300]
            if error.status_code < 500 and error.status_code not in _PASSING:
                raise ModelError("model.refused", model=self.name, cause=cause) from None
            busy = ModelBusy("model.unreachable", model=self.name, cause=cause)
            busy.retry_after = error.retry_after
            raise busy from None
        except (exceptions.ModelAPIError, exceptions.UnexpectedModelBehavior) as error:
            cause = masked(error.message)[:300]
            raise ModelBusy("model.unreachable", model=self.name, cause=cause) from None

    async def _stream(self, client: "Client", prompt: Prompt, on_text: OnText) -> Reply:
        from pydantic_ai import direct
        from pydantic_ai import messages as m

        async with direct.model_request_stream(
            client,
            _messages(prompt),
            model_settings=self._settings(prompt),
            model_request_parameters=self._output(client, prompt),
            instrument=False,
        ) as stream:
            async for event in stream:
                match event:
                    case (
                        m.PartStartEvent(part=m.TextPart(content=text))
                        | m.PartDeltaEvent(delta=m.TextPartDelta(content_delta=text))
                    ):
                        on_text(text)
            response = stream.get()
        calls, used = response.tool_calls, response.usage
        return Reply(
            calls[0].args_as_json_str() if calls else response.text or "",
            Usage(used.input_tokens, used.cache_read_tokens, used.output_tokens),
        )

    def _settings(self, prompt: Prompt) -> "ModelSettings":
        settings: ModelSettings = {"max_tokens": prompt.max_tokens + _THINKING_ALLOWANCE}
        if prompt.temperature is not None:
            settings["temperature"] = prompt.temperature
            if self._provider == "anthropic":  # later versions of its API take no temperature
                settings["extra_headers"] = {"anthropic-version": "2023-06-01"}
        if prompt.seed is not None and self._provider != "anthropic":
            settings["seed"] = prompt.seed
        return settings

    def _output(self, client: "Client", prompt: Prompt) -> "ModelRequestParameters":
        from pydantic_ai.models import ModelRequestParameters
        from pydantic_ai.output import OutputObjectDefinition
        from pydantic_ai.tools import ToolDefinition

        if prompt.schema is None:
            return ModelRequestParameters()
        # Strict modes forbid or limit optional keys, so the reply is checked here instead.
        # Anthropic's JSON mode is always strict; a tool's input is not.
        if self._provider != "anthropic" and client.profile.get("supports_json_schema_output"):
            shape = OutputObjectDefinition(prompt.schema, name="reply", strict=False)
            return ModelRequestParameters(output_mode="native", output_object=shape)
        tool = ToolDefinition(
            name="reply", parameters_json_schema=prompt.schema, kind="output", strict=False
        )
        return ModelRequestParameters(
            output_mode="tool", output_tools=[tool], allow_text_output=False
        )


def _messages(prompt: Prompt) -> "list[ModelMessage]":
    from pydantic_ai import messages as m

    messages: list[ModelMessage] = []
    if prompt.system:
        messages.append(m.ModelRequest([m.SystemPromptPart(prompt.system)]))
    for turn in (*prompt.examples, *prompt.history):
        messages.append(m.ModelRequest([m.UserPromptPart(turn.user)]))
        messages.append(m.ModelResponse([m.TextPart(turn.assistant)]))
    return [*messages, m.ModelRequest([m.UserPromptPart(prompt.text)])]


def _client_for(provider: str, model: str, key: str | None, url: str | None) -> "Client":
    """The vendors' own retries are switched off, or three tries would become nine."""
    if provider == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        anthropic = AnthropicProvider(api_key=key, base_url=url)
        anthropic.client.max_retries = 0
        return AnthropicModel(model, provider=anthropic)
    if provider == "google":
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        return GoogleModel(model, provider=GoogleProvider(api_key=key, base_url=url))
    if provider == "ollama":
        from pydantic_ai.models.ollama import OllamaModel
        from pydantic_ai.providers.ollama import OllamaProvider

        address = url or os.environ.get("OLLAMA_BASE_URL") or "http://localhost:11434"
        ollama = OllamaProvider(address.rstrip("/").removesuffix("/v1") + "/v1", key)
        ollama.client.max_retries = 0
        return OllamaModel(model, provider=ollama)
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    openai = OpenAIProvider(base_url=url, api_key=key)
    openai.client.max_retries = 0
    return OpenAIChatModel(model, provider=openai)
