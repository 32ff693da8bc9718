import pytest

from core import ConceptSpec, NewItem, TraitscopeError, read_items
from core.experiments.concept.item_file import item_table
from core.reports.tables import to_csv


def test_columns_and_values_are_read_as_an_import_reads_them():
    text = "SKU;Product Name;Genres;Price;Year\nk1;Crème;Skin Care|Face;12,50;2020\nk2;Soap;;;\n"
    items = read_items(text.encode("cp1252"), encoding="cp1252")
    assert items == (
        NewItem(id="k1", title="Crème", categories=("Skin Care", "Face"), price=12.5, year=2020),
        NewItem(id="k2", title="Soap"),
    )
    assert read_items(to_csv(item_table(items)).encode()) == items


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("colour,size\nred,large\n", "no column of titles"),
        ("title,year\nA,2020\n,2021\n", "item 2 has no title"),
        ("title,price\nA,cheap\n", "item 1 has the price 'cheap'"),
        ("title,price\nA,-3\n", "item 1 has the price"),
        ("title,year\nA,2020\nA,2021\n", "2 new items are called 'A'"),
        ("title,year\n", "not 0|no rows|empty"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(text, said):
    with pytest.raises(TraitscopeError, match=said):
        ConceptSpec(items=read_items(text.encode(), "new.csv"))
