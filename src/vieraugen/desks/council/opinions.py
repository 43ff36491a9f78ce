"""A second opinion on a proposal. It advises: nothing here can approve or change the proposal."""

from vieraugen.core import proposals
from vieraugen.core.blocks import plain_text
from vieraugen.core.cards import Proposal
from vieraugen.core.context import Context
from vieraugen.desks.council import members, polls
from vieraugen.desks.council.sitting import LONGEST_CONTEXT, Motion, Sitting
from vieraugen.errors import Refused
from vieraugen.texts import label, say


def open_sitting(ctx: Context, proposal_id: int, revision: int | None = None) -> Sitting:
    with ctx.store.read() as db:
        card = proposals.load(ctx, db, proposal_id)
    proposals.require_open(card, revision or card.revision)
    earlier = polls.latest_about(ctx, card)
    if earlier and earlier.status == "running" and earlier.revision == card.revision:
        raise Refused("council.opinion.running")
    context = _described(ctx, card)
    if len(context) > LONGEST_CONTEXT:
        # Advice on a part would pass for advice on the whole.
        raise Refused("council.opinion.too_long", found=len(context), most=LONGEST_CONTEXT)
    motion = Motion(
        council_question=say("council.opinion.question", id=card.id)(ctx.language),
        council_options=tuple(say(f"council.opinion.{o}")(ctx.language) for o in ("yes", "no")),
        council_context=context,
    )
    return Sitting(ctx, members.seated(ctx), motion, about=card)


def _described(ctx: Context, card: Proposal) -> str:
    """What the card shows to the person."""
    language, action = ctx.language, ctx.registry.action(card.action)
    preview = action.preview(action.payload.model_validate(card.payload))
    lines = [
        f"{label(f'action.{card.action}', card.action)(language)}: {card.summary(language)}",
        plain_text(preview, language),
        *(say("council.opinion.finding", text=f.text)(language) for f in card.findings),
    ]
    if not card.findings:
        lines.append(say("council.opinion.no_findings")(language))
    # Padding in tables would only cost tokens.
    return "\n".join(" ".join(line.split()) for line in "\n".join(lines).splitlines() if line)
