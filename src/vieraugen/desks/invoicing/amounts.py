"""The arithmetic of an invoice: each line is rounded half up, and VAT is taken once per rate."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import ROUND_HALF_UP, Decimal

from vieraugen.desks.invoicing.snapshot import ZERO, Position, VatShare, total
from vieraugen.desks.invoicing.vat import Category

Rate = tuple[Category, Decimal]
CENT = Decimal("0.01")


def cents(amount: Decimal) -> Decimal:
    # Adding zero turns -0.00 into 0.00.
    return amount.quantize(ZERO, ROUND_HALF_UP) + 0


def percent_of(amount: Decimal, percent: Decimal | None) -> Decimal:
    return cents(amount * (percent or 0) / 100)


def plain(number: Decimal) -> Decimal:
    """Without trailing zeros or an exponent, so that 19.00 and 19 are written alike."""
    return Decimal(f"{number.normalize():f}")


def net_price(gross: Decimal, rate: Decimal, quantity: Decimal = Decimal(1)) -> Decimal:
    """With enough places that quantity times net price is still right to the cent."""
    places = Decimal(1).scaleb(-4 - max(quantity.adjusted(), 0))
    return _without_vat(gross, rate).quantize(places, ROUND_HALF_UP)


def position(
    description: str,
    quantity: Decimal,
    unit: str,
    price: Decimal,
    rate: Rate,
    discount_percent: Decimal | None = None,
    price_is_gross: bool = False,
) -> Position:
    if price < 0:
        # BR-27 forbids a negative price.
        quantity, price = -quantity, -price
    net = net_price(price, rate[1], quantity) if price_is_gross else price
    amount, quoted = cents(quantity * net), cents(quantity * price)
    discount = percent_of(amount, discount_percent)
    return Position(
        description=description,
        quantity=plain(quantity),
        unit=unit,
        unit_price=_as_price(net),
        discount_percent=plain(discount_percent) if discount_percent else None,
        discount=discount,
        net=amount - discount,
        category=rate[0],
        vat_rate=plain(rate[1]),
        quoted_price=_as_price(price),
        quoted=quoted - percent_of(quoted, discount_percent),
    )


def quoted_discount(
    lines: Sequence[Position], percent: Decimal | None, amount: Decimal | None
) -> Decimal:
    """The discount on the whole invoice, with VAT where the prices are gross."""
    supplied = total(line.quoted for line in lines if not line.deducts)
    return cents(amount) if amount else percent_of(supplied, percent)


def vat_breakdown(
    lines: Sequence[Position], discount: Decimal, prices_are_gross: bool
) -> tuple[VatShare, ...]:
    nets: dict[Rate, Decimal] = defaultdict(Decimal)
    supplied: dict[Rate, Decimal] = defaultdict(Decimal)
    for line in lines:
        nets[line.category, line.vat_rate] += line.net
        supplied[line.category, line.vat_rate] += ZERO if line.deducts else line.quoted
    shares = []
    for rate, part in zip(nets, split(discount, list(supplied.values())), strict=True):
        net_part = cents(_without_vat(part, rate[1])) if prices_are_gross else part
        net = nets[rate] - net_part
        vat = percent_of(net, rate[1])
        shares.append(VatShare(category=rate[0], rate=rate[1], net=net, vat=vat, discount=net_part))
    return tuple(sorted(shares, key=lambda share: -share.rate))


def gross_of(shares: Sequence[VatShare]) -> Decimal:
    return total(share.net + share.vat for share in shares)


def promised(lines: Sequence[Position], discount: Decimal, prices_are_gross: bool) -> Decimal:
    """What the buyer was told that the supply costs, before instalments are taken off."""
    supplied = [line for line in lines if not line.deducts]
    if prices_are_gross:
        return total(line.quoted for line in supplied) - discount
    return gross_of(vat_breakdown(supplied, discount, prices_are_gross))


def split(amount: Decimal, weights: Sequence[Decimal]) -> Iterator[Decimal]:
    """In proportion, and to the cent: each part is cut from what the earlier ones left."""
    weights = [max(weight, ZERO) for weight in weights]
    remaining = total(weights)
    for weight in weights:
        part = cents(amount * weight / remaining) if weight else ZERO
        amount, remaining = amount - part, remaining - weight
        yield part


def _without_vat(amount: Decimal, rate: Decimal) -> Decimal:
    return amount * 100 / (100 + rate)


def _as_price(price: Decimal) -> Decimal:
    return cents(price) if price == cents(price) else plain(price)
