"""The chat page. It only ever shows what the run's journal holds, so a reload loses nothing."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Header, Request, Response
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import TypeAdapter

from vieraugen.assistant import chat
from vieraugen.core import cards, following, runs
from vieraugen.core.blocks import Block
from vieraugen.core.context import Context
from vieraugen.core.runs import Event, Run
from vieraugen.surfaces.web.cards import PAGE, CardView, view
from vieraugen.surfaces.web.shell import Ctx, fragment, redirect, render

router = APIRouter()
_SHOWN_RUNS = 200
_BLOCKS: TypeAdapter[Block] = TypeAdapter(Block)


@router.get("/chat")
def new_chat() -> Response:
    return redirect(f"/chat/{chat.new_conversation()}")


@router.get("/chat/{conversation}")
def show(request: Request, ctx: Ctx, conversation: str) -> Response:
    with ctx.store.read() as db:
        turns = runs.in_conversation(ctx, db, conversation, _SHOWN_RUNS)
        earlier = runs.conversations(ctx, db, 30)
    theirs = [desk for desk in ctx.registry.desks if ctx.may(desk.area, "view")]
    return render(
        request,
        "chat.html",
        conversation=conversation,
        turns=turns,
        earlier=earlier,
        views=_views(ctx, conversation),
        suggestions=[key for desk in theirs for key in desk.suggestions],
        longest=chat.LONGEST_REQUEST,
    )


@router.post("/chat/{conversation}")
def send(request: Request, ctx: Ctx, conversation: str, text: Annotated[str, Form()]) -> Response:
    """The reply already shows the first status, whatever the model is doing."""
    run, _ = chat.start(ctx, text, conversation)
    if "x-csrf-token" in request.headers:
        return render(request, "chat_turn.html", run=run)
    return redirect(f"/chat/{conversation}")


@router.get("/chat/{conversation}/panel")
def panel(request: Request, ctx: Ctx, conversation: str) -> Response:
    views = _views(ctx, conversation)
    return render(request, "chat_panel.html", conversation=conversation, views=views)


def _views(ctx: Context, conversation: str) -> list[CardView]:
    with ctx.store.read() as db:
        found = cards.newest(db, conversation=conversation, limit=PAGE)
    return [view(ctx, card) for card in found if ctx.may(card.area, "view")]


@router.post("/runs/{id}/stop", status_code=204)
def stop(ctx: Ctx, id: int) -> None:
    runs.request_stop(ctx, id)


def _require_own_run(ctx: Ctx, id: int) -> None:
    """Before the stream begins, while the answer can still be an error."""
    with ctx.store.read() as db:
        runs.load(ctx, db, id)


@router.get(
    "/runs/{id}/events",
    response_class=EventSourceResponse,
    dependencies=[Depends(_require_own_run)],
)
async def events(
    request: Request, ctx: Ctx, id: int, last_event_id: Annotated[int, Header()] = -1
) -> AsyncIterator[ServerSentEvent]:
    async for run, fresh in following.news(ctx, id, last_event_id + 1):
        for event in fresh:
            if (data := _for_page(request, run, event)) is not None:
                yield ServerSentEvent(data=data, event=event.kind, id=str(event.seq))
        if run.status != "running":
            yield ServerSentEvent(data=fragment(request, "chat_turn.html", run=run), event="end")


def _for_page(request: Request, run: Run, event: Event) -> str | None:
    match event.kind:
        case "status":
            return str(event.data["text"][run.language])
        case "text":
            return str(event.data["text"])
        case "block":
            block = _BLOCKS.validate_python(event.data["block"])
            return fragment(request, "chat_block.html", block=block, run=run)
        case "proposal":
            return str(event.data["id"])
        case _:
            return None
