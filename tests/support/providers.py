"""A local server that streams replies as OpenAI, Anthropic, Gemini and Ollama document them."""

import asyncio
import json
from collections import deque

from starlette.applications import Starlette
from starlette.responses import JSONResponse, StreamingResponse
from starlette.routing import Route

HANG = object()


class Provider:
    """`replies` holds text, `(status, headers)` for an error, or `HANG`."""

    def __init__(self):
        self.replies = deque()
        self.requests = []
        self.hung_up = False
        self.app = Starlette(
            routes=[
                Route("/v1/chat/completions", self._endpoint(_openai), methods=["POST"]),
                Route("/v1/messages", self._endpoint(_anthropic), methods=["POST"]),
                Route(
                    "/v1beta/models/{model}:streamGenerateContent",
                    self._endpoint(_gemini),
                    methods=["POST"],
                ),
            ]
        )

    def _endpoint(self, events):
        async def respond(request):
            body = await request.json()
            self.requests.append((request.headers, body))
            reply = self.replies.popleft()
            if isinstance(reply, tuple):
                error = {"type": "api_error", "code": reply[0], "message": "no: secret-key"}
                return JSONResponse({"type": "error", "error": error}, *reply)
            stream = self._hang() if reply is HANG else events(body, [reply[:3], reply[3:]])
            return StreamingResponse(stream, media_type="text/event-stream")

        return respond

    async def _hang(self):
        try:
            yield ": waiting\n\n"
            await asyncio.sleep(30)
        finally:
            self.hung_up = True


def _event(data, name=None):
    return (f"event: {name}\n" if name else "") + f"data: {json.dumps(data)}\n\n"


def _openai(body, pieces):
    chunk = {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": body["model"]}
    for piece in pieces:
        delta = {"role": "assistant", "content": piece}
        yield _event({**chunk, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]})
    yield _event({**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]})
    usage = {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18}
    yield _event({**chunk, "choices": [], "usage": usage})
    yield "data: [DONE]\n\n"


def _anthropic(body, pieces):
    def event(kind, **data):
        return _event({"type": kind, **data}, kind)

    usage = {"input_tokens": 11, "output_tokens": 1}
    message = {"id": "1", "type": "message", "role": "assistant", "model": body["model"]}
    yield event("message_start", message={**message, "content": [], "usage": usage})
    if tools := body.get("tools"):
        block = {"type": "tool_use", "id": "t1", "name": tools[0]["name"], "input": {}}
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
    else:
        block = {"type": "text", "text": ""}
        deltas = [{"type": "text_delta", "text": piece} for piece in pieces]
    yield event("content_block_start", index=0, content_block=block)
    for delta in deltas:
        yield event("content_block_delta", index=0, delta=delta)
    yield event("content_block_stop", index=0)
    stop = {"stop_reason": "tool_use" if tools else "end_turn", "stop_sequence": None}
    yield event("message_delta", delta=stop, usage={"output_tokens": 7})
    yield event("message_stop")


def _gemini(body, pieces):
    usage = {"promptTokenCount": 11, "candidatesTokenCount": 7, "totalTokenCount": 18}
    for piece in pieces:
        candidate = {"content": {"role": "model", "parts": [{"text": piece}]}, "index": 0}
        if piece is pieces[-1]:
            candidate["finishReason"] = "STOP"
        yield _event({"candidates": [candidate], "usageMetadata": usage})
