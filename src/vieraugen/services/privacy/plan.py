"""What an erasure would do, as a person reads it beforehand."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Literal

from vieraugen.core.blocks import Block, Paragraph, Table
from vieraugen.core.records import Record
from vieraugen.core.shares import Holding
from vieraugen.texts import Text, join, label, say

Fate = Literal["erased", "struck", "kept"]


class Item(Record):
    """`reason` says why it is kept; or, with another fate, which reason has ended or is waived."""

    kind: str
    id: int | str
    title: str
    link: str
    fate: Fate
    reason: str = ""
    until: date | None = None

    @property
    def record(self) -> str:
        return f"{self.kind} {self.id}"

    @property
    def kind_title(self) -> Text:
        return label(f"privacy.kind_{self.kind}", self.kind)

    @property
    def why(self) -> Text | None:
        return say(f"privacy.reason_{self.reason}") if self.fate == "kept" else None


def item_of(holding: Holding, today: date, *, kept: bool = False, released: bool = False) -> Item:
    keep = holding.keep
    reason, until = (keep.reason, keep.until) if keep else ("", None)
    fate: Fate = "struck" if holding.struck else "erased"
    if keep and keep.stands(today) and not released:
        fate = "kept"
        if until and until < today:
            reason, until = "unchangeable", None
    elif kept:
        fate, reason, until = "kept", "chosen", None
    named = {name: getattr(holding, name) for name in ("kind", "id", "link")}
    return Item(**named, title=holding.title[:120], fate=fate, reason=reason, until=until)


def overview(items: Iterable[Item]) -> Table:
    groups = Counter(
        (i.fate, i.kind_title, i.why, i.until if i.fate == "kept" else None) for i in items
    )
    rows = (
        (kind, count, say(f"privacy.fate_{fate}"), why, until)
        for (fate, kind, why, until), count in sorted(groups.items(), key=lambda g: g[0][0])
    )
    return Table.of(_head("kind", "count", "fate", "why", "until"), rows, numeric=(1,))


def one_by_one(items: Sequence[Item], most: int = 300) -> list[Block]:
    """What goes comes first, since that cannot be undone."""
    shown = sorted(items, key=lambda item: item.fate == "kept")[:most]
    rows = ((i.record, i.title or i.kind_title, say(f"privacy.fate_{i.fate}")) for i in shown)
    blocks: list[Block] = [
        Table.of(_head("record", "title", "fate"), rows, links=(item.link for item in shown))
    ]
    if len(items) > len(shown):
        blocks.append(Paragraph(say("privacy.more", count=len(items) - len(shown)), "warning"))
    return blocks


def records(names: Sequence[str]) -> Text:
    return join([*names[:10], *["…"] * (len(names) > 10)])


def _head(*names: str) -> list[Text]:
    return [say(f"privacy.column_{name}") for name in names]
