from decimal import Decimal

import pytest

from tests.support.books import upload
from vieraugen.desks.invoicing import articles
from vieraugen.desks.invoicing.price_list import import_articles
from vieraugen.errors import BadInput

HEAD = "Art.-Nr.;Bezeichnung;Einheit;VK (Netto);VK (Brutto);Steuerart\n"
LIST = HEAD + "A1;Beratung;Stunde;1.095,50;;USt 19%\nA2;Buch;;;21,40;0,07\n"


def stored(ctx):
    with ctx.store.read() as db:
        return [(a.name, a.article_number, a.unit_price, a.vat_rate) for a in articles.listing(db)]


def test_a_list_is_read_with_net_or_gross_prices_and_twice_changes_nothing(ctx):
    assert import_articles(ctx, upload(LIST)).added == 2
    assert stored(ctx) == [("Beratung", "A1", Decimal("1095.5"), 19), ("Buch", "A2", 20, 7)]
    again = import_articles(ctx, upload(LIST))
    assert (again.added, again.unchanged, again.notes) == (0, 2, [])


def test_a_known_article_changes_only_on_request(ctx):
    import_articles(ctx, upload(LIST))
    dearer = upload("Name,Price\nbuch,25.00\n")
    assert len(import_articles(ctx, dearer).notes) == 1
    assert stored(ctx)[1] == ("Buch", "A2", 20, 7)
    import_articles(ctx, dearer, overwrite=True)
    assert stored(ctx)[1] == ("Buch", "A2", 25, 7)


@pytest.mark.parametrize(
    "row", ["A3;Heft;;;;", "A1;Heft;;2,00;;", "A3;Buch;;2,00;;", "A3;Heft;;2,00;;ermäßigt"]
)
def test_a_bad_row_is_named_and_nothing_is_stored(ctx, row):
    with pytest.raises(BadInput, match="row 4"):
        import_articles(ctx, upload(LIST + row))
    assert stored(ctx) == []
