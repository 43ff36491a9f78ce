"""What model calls cost, by the list prices that genai-prices ships. Nothing is fetched."""

from decimal import Decimal

from vieraugen.core.usage import Spent

_ON_OWN_MACHINES = ("local", "ollama")


def dollars(spent: Spent) -> Decimal | None:
    """None where no price is known."""
    provider, _, name = spent.model.partition(":")
    if provider in _ON_OWN_MACHINES or not spent.prompt_tokens + spent.written_tokens:
        return Decimal(0)

    from genai_prices import Usage, calc_price

    # Some rates rise with the length of one prompt, so the price is that of the average call.
    calls = max(spent.calls, 1)
    average = Usage(
        input_tokens=round(spent.prompt_tokens / calls),
        cache_read_tokens=round(spent.cached_tokens / calls),
        output_tokens=round(spent.written_tokens / calls),
    )
    try:
        return calc_price(average, name, provider_id=provider).total_price * calls
    except LookupError:
        return None
