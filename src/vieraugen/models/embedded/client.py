"""Calls to the embedded model: constrained by a grammar, with each prompt's prefix kept on disk.

This speaks llama.cpp's own endpoints. Its OpenAI-style ones cannot save a prefix, and their client
takes longer to import than a warm request takes to answer.
"""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

import httpx2

from vieraugen.errors import ModelBusy, ModelError
from vieraugen.models.embedded.folder import ModelFolder
from vieraugen.models.embedded.grammar import grammar_for, opening_of
from vieraugen.models.embedded.process import ModelProcess
from vieraugen.models.embedded.queue import in_turn
from vieraugen.models.model import Model, OnText, Prompt, Readiness, Reply, Usage

_PREFIX_END = "\ue000"
_SHORTEST_SAVED_PREFIX = 400
_PREFIXES_ON_DISK = 2 * 10**9
# Against the likeliest word. Above temperature 0, a small model's unlikelier ones are mistakes.
_LEAST_LIKELY = 0.25
# llama.cpp reads `<|im_end|>` or `<think>` in a prompt as the model's own control tokens.
_CONTROL_TOKEN = re.compile(r"<(?=\||/?(?:think|tool_call|tool_response|code|s)>)")


class EmbeddedModel(Model):
    small = True

    def __init__(self, source: str, cache: Path, timeout: float) -> None:
        self.name = f"local:{source}"
        self.folder = ModelFolder(source, cache)
        self.process = ModelProcess(self.folder)
        self._timeout = timeout
        self._system_suffix: str | None = None

    def readiness(self) -> Readiness:
        return self.process.readiness()

    async def warm(self, prompts: list[Prompt]) -> None:
        await self.process.ready()
        for prompt in prompts:
            await self.complete(
                Prompt(prompt.system, "", prompt.examples, max_tokens=0, background=True)
            )

    async def close(self) -> None:
        self.process.release()

    async def _call(self, prompt: Prompt, on_text: OnText) -> Reply:
        status = await self.process.ready()
        # Loopback only: no proxy from the environment, and no certificates to load.
        async with httpx2.AsyncClient(
            base_url=status.address,
            headers={"Authorization": f"Bearer {status.key}"},
            timeout=self._timeout,
            trust_env=False,
            verify=False,
        ) as http:
            try:
                prefix, rest = await self._render(http, prompt)
                saved = self.folder.prefixes / hashlib.sha256(prefix.encode()).hexdigest()[:24]
                if prompt.max_tokens == 0 and saved.exists():
                    return Reply("", Usage())

                async def call() -> Reply:
                    fresh = await self._load_prefix(http, prefix, saved, status.pid)
                    reply = await self._generate(http, prefix + rest, prompt, on_text)
                    used = reply.usage
                    cached = max(used.cached_tokens - fresh, 0)
                    return Reply(reply.text, Usage(used.prompt_tokens, cached, used.written_tokens))

                return await in_turn(self.folder, prompt.background, call)
            except httpx2.TimeoutException:
                raise ModelBusy("model.timeout", model=self.name, seconds=self._timeout) from None
            except httpx2.TransportError:
                raise ModelBusy("embedded.died", log=self.folder.log) from None

    async def _render(self, http: httpx2.AsyncClient, prompt: Prompt) -> tuple[str, str]:
        """The prompt in the model's chat template: the part that stays the same, and the rest."""
        if self._system_suffix is None:
            template = self._checked(await http.get("/props"))["chat_template"]
            # Without this, SmolLM3's template puts today's date in front, and no prefix would last.
            self._system_suffix = " /system_override" if "/system_override" in template else ""
        texts = [t for turn in (*prompt.examples, *prompt.history) for t in vars(turn).values()]
        texts = [_inert(text) for text in (*texts, prompt.text)]
        first_own = 2 * len(prompt.examples)
        texts[first_own] = _PREFIX_END + texts[first_own]
        messages = [{"role": "system", "content": _inert(prompt.system) + self._system_suffix}]
        messages += [
            {"role": "assistant" if index % 2 else "user", "content": text}
            for index, text in enumerate(texts)
        ]
        body = {"messages": messages, "chat_template_kwargs": {"enable_thinking": False}}
        rendered: str = self._checked(await http.post("/apply-template", json=body))["prompt"]
        prefix, _, rest = rendered.partition(_PREFIX_END)
        return prefix, rest

    async def _load_prefix(
        self, http: httpx2.AsyncClient, prefix: str, saved: Path, server: int
    ) -> int:
        """Puts the prefix into the model's context. Returns how many tokens it had to read."""
        marker, mark = self.folder.path / "loaded-prefix", f"{server} {saved.name}"
        loaded = marker.exists() and marker.read_text() == mark
        marker.write_text(mark)
        if len(prefix) < _SHORTEST_SAVED_PREFIX or (loaded and saved.exists()):
            return 0
        if saved.exists():
            restored = await http.post("/slots/0?action=restore", json={"filename": saved.name})
            if restored.is_success:
                saved.touch()
                return 0
        read = await self._generate(http, prefix, Prompt("", "", max_tokens=0), lambda _: None)
        # A full disk only costs speed, so the answer to this is not checked.
        await http.post("/slots/0?action=save", json={"filename": saved.name})
        self._prune_prefixes()
        return read.usage.prompt_tokens - read.usage.cached_tokens

    def _prune_prefixes(self) -> None:
        size = 0
        for file in sorted(self.folder.prefixes.iterdir(), key=lambda f: -f.stat().st_mtime):
            size += file.stat().st_size
            if size > _PREFIXES_ON_DISK:
                file.unlink()

    async def _generate(
        self, http: httpx2.AsyncClient, text: str, prompt: Prompt, on_text: OnText
    ) -> Reply:
        opening = opening_of(prompt.schema) if prompt.schema else ""
        body = {
            "prompt": text + opening,
            "grammar": grammar_for(prompt.schema) if prompt.schema else "",
            "n_predict": prompt.max_tokens,
            "temperature": prompt.temperature or 0,
            "min_p": _LEAST_LIKELY,
            "seed": -1 if prompt.seed is None else prompt.seed,
            "stream": True,
            # Keeps the time-out from firing in a long prompt, and lets the server notice a stop.
            "return_progress": True,
        }
        pieces: list[str] = []
        async with http.stream("POST", "/completion", json=body) as response:
            if not response.is_success:
                await response.aread()
                self._checked(response)
            async for line in response.aiter_lines():
                if not line.startswith("data: "):
                    continue
                event = self._without_error(json.loads(line.removeprefix("data: ")))
                if event.get("content"):
                    pieces.append(("" if pieces else opening) + event["content"])
                    on_text(pieces[-1])
                if event.get("stop"):
                    cached = event["timings"]["cache_n"]
                    usage = Usage(event["tokens_evaluated"], cached, event["tokens_predicted"])
                    return Reply("".join(pieces), usage)
        raise ModelBusy("embedded.died", log=self.folder.log)

    def _checked(self, response: httpx2.Response) -> dict[str, Any]:
        if response.status_code == httpx2.codes.SERVICE_UNAVAILABLE:
            raise ModelBusy("embedded.loading")
        return self._without_error(response.json())

    def _without_error(self, answer: dict[str, Any]) -> dict[str, Any]:
        if "error" in answer:
            raise ModelError("model.refused", model=self.name, cause=answer["error"]["message"])
        return answer


def _inert(text: str) -> str:
    return _CONTROL_TOKEN.sub("< ", text.replace(_PREFIX_END, ""))
