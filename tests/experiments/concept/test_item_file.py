from pathlib import Path

import pytest

from core import ConceptSpec, NewItem, TraitscopeError, read_items
from core.domain import Fixable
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
        ("colour,size\nred,large\n", "holds the title"),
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


@pytest.mark.parametrize("name", ["shopify.csv", "woo.csv"])
def test_a_shops_export_gives_each_product_once_with_its_price_and_no_year(name):
    items = read_items(Path(__file__).parents[2] / "datasets/cases/new-items-shop-export" / name)
    assert [(item.title, item.year, item.price, item.description) for item in items] == [
        ("Dune Kart", None, 19.5, "Race across the sand"),
        ("Moss Maze", None, 12, "Find the way out"),
    ]


TITLES = ["Dune Kart", "Total Recall", "Moss, Maze"]


@pytest.mark.parametrize(
    "text",
    [
        'title\nDune Kart\nTotal Recall\n"Moss, Maze"\n',
        "Our list\n\nProduct Name\nDune Kart\nTotal Recall\nMoss, Maze",
        "Dune Kart\nTotal Recall\nMoss, Maze\n",
        "```csv\ntitle\nDune Kart\nTotal Recall\nMoss, Maze\n```\n",
        "sep=;\ntitle\nDune Kart\nTotal Recall\nMoss, Maze\n",
        "title;price\n;EUR\nDune Kart;1\nTotal Recall;2\nMoss, Maze;3\n",
        "title;price\nDune Kart;1,50\nTotal Recall;2\nMoss, Maze;3\nTotal;6,50\n",
        "id;title;genre\nGrand total:;;\na;Dune Kart;x\nb;Total Recall;y\nc;Moss, Maze;z\n",
        "Dune Kart\t2020\nTotal Recall\t1990\nMoss, Maze\t2021\n",
        '{"a": {"name": "Dune Kart"}, "b": {"name": "Total Recall"}, "c": {"name": "Moss, Maze"}}',
        '["Dune Kart", "Total Recall", "Moss, Maze"]',
        "ID;SKU;Name;Parent\n1;dk;Dune Kart;\n2;;Dune Kart - Red;dk\n3;;Total Recall;\n"
        "4;;Total Recall - Big;id:3\n5;;Moss, Maze;\n",
    ],
)
def test_the_titles_are_the_same_in_any_form(text):
    assert [item.title for item in read_items(text.encode())] == TITLES


def test_a_product_may_be_called_total():
    items = read_items(b"title,genre,price\nSoap,Bath,2\nTotal,Toothpaste,3\n")
    assert [item.title for item in items] == ["Soap", "Total"]


def test_a_refusals_remedy_gives_the_items():
    content = b"Nr,Bezeichnung,Preis\n1,Dune Kart,3\n2,Moss Maze,4\n"
    with pytest.raises(Fixable, match=r"'Bezeichnung' \(Dune Kart\)") as refusal:
        read_items(content)
    items = read_items(content, columns=refusal.value.advice.remedies[0].value)
    assert items == (NewItem(title="Dune Kart", price=3), NewItem(title="Moss Maze", price=4))
