import pytest
from lxml import etree

from vieraugen.services.charts import Bar, columns, rows


def bars_in(svg):
    return etree.fromstring(str(svg)).findall("{*}rect")


@pytest.mark.parametrize(("draw", "size"), [(rows, "width"), (columns, "height")])
def test_bars_are_to_scale_from_zero_also_below_it(draw, size):
    drawn = bars_in(draw("T", [Bar("a", 100, ""), Bar("b", 50, ""), Bar("c", -50, "")]))
    whole, half, negative = (float(bar.get(size)) for bar in drawn)
    assert half == negative == pytest.approx(whole / 2, abs=0.1)


@pytest.mark.parametrize("draw", [rows, columns])
def test_labels_stay_text_and_nothing_needs_a_style(draw):
    svg = draw('"><script>', [Bar("<script>\x00&", 0, "0")])
    assert "<script" not in svg and "style" not in svg
    assert len(bars_in(svg)) == 1
    assert bars_in(draw("Nothing", [])) == []
