"""Bar charts as SVG, for pages, reports and PDFs.

They use attributes, never styles, so a strict content security policy lets them through. Text and
axes take the surrounding text colour; a stylesheet can recolour `.chart-bar`.
"""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from markupsafe import Markup

from vieraugen.core.records import CONTROL_CHARACTERS

# Has a contrast of at least 3:1 against both white and near-black.
_COLOUR = "#3d7fc4"
_WIDTH = 640
_ROW, _LABELS, _FIGURES = 28, 180, 130
_PLOT, _MARGIN = 160, 22
_CHARACTER = 7  # a generous average width at this type size


@dataclass(frozen=True)
class Bar:
    """`figure` is the value as people should read it, such as "1.200,00 €"."""

    label: str
    value: Decimal | float
    figure: str


def rows(title: str, bars: Sequence[Bar]) -> Markup:
    """Horizontal bars: for rankings and long labels."""
    parts, room = [], _WIDTH - _LABELS - _FIGURES
    for index, (bar, start, length) in enumerate(_scaled(bars, room)):
        top = index * _ROW
        parts += [
            _text(_LABELS - 10, top + 18, "end", _cut(bar.label, _LABELS - 10)),
            _rectangle(bar, _LABELS + start, top + 5, length, _ROW - 10),
            _text(_LABELS + start + length + 8, top + 18, "start", bar.figure),
        ]
    return _svg(title, bars, max(len(bars), 1) * _ROW, parts)


def columns(title: str, bars: Sequence[Bar]) -> Markup:
    """Upright bars: for a course over time. Figures that do not fit appear on hovering."""
    step = _WIDTH / max(len(bars), 1)
    width, floor = min(step * 0.7, 64), _MARGIN + _PLOT
    fit = all(len(bar.figure) * _CHARACTER <= step for bar in bars)
    highest = max(bars, key=lambda bar: bar.value, default=None)
    every = int(max((len(bar.label) for bar in bars), default=0) * _CHARACTER // step) + 1
    parts = []
    for index, (bar, start, length) in enumerate(_scaled(bars, _PLOT)):
        middle, top = (index + 0.5) * step, floor - start - length
        parts.append(_rectangle(bar, middle - width / 2, top, width, length))
        if fit or bar is highest:
            parts.append(_centred(middle, top - 6, bar.figure))
        if index % every == 0:
            parts.append(_centred(middle, floor + 17, bar.label))
    axis = Markup('<path d="M0 {}h{}" stroke="currentColor" stroke-opacity="0.3"/>')
    return _svg(title, bars, floor + _MARGIN, [*parts, axis.format(floor, _WIDTH)])


def _scaled(bars: Sequence[Bar], room: float) -> Iterator[tuple[Bar, float, float]]:
    """Each bar's start and length. The scale always includes zero."""
    values = [0.0, *(float(bar.value) for bar in bars)]
    low, unit = min(values), room / (max(values) - min(values) or 1)
    for bar, value in zip(bars, values[1:], strict=True):
        yield bar, (min(value, 0) - low) * unit, abs(value) * unit


def _cut(label: str, room: float) -> str:
    lines = textwrap.wrap(label, int(room // _CHARACTER) - 2) or [""]
    return lines[0] + ("…" if lines[1:] else "")


def _centred(x: float, y: float, text: str) -> Markup:
    half = len(text) * _CHARACTER / 2
    return _text(min(max(x, half), _WIDTH - half), y, "middle", text)


def _text(x: float, y: float, anchor: str, text: str) -> Markup:
    element = Markup('<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>')
    return element.format(x, y, anchor, text)


def _rectangle(bar: Bar, x: float, y: float, width: float, height: float) -> Markup:
    return Markup(
        '<rect class="chart-bar" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" rx="2"'
        ' fill="{}"><title>{}: {}</title></rect>'
    ).format(x, y, width, height, _COLOUR, bar.label, bar.figure)


def _svg(title: str, bars: Sequence[Bar], height: float, parts: Sequence[Markup]) -> Markup:
    spoken = "; ".join(f"{bar.label}: {bar.figure}" for bar in bars)
    svg = Markup(
        '<svg xmlns="http://www.w3.org/2000/svg" class="chart" viewBox="0 0 {} {}" role="img"'
        ' aria-label="{}. {}" fill="currentColor" font-size="12">{}</svg>'
    ).format(_WIDTH, height, title, spoken, Markup().join(parts))
    return Markup(CONTROL_CHARACTERS.sub(" ", svg))
