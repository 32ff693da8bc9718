import json

import pytest

from core.domain import Scale
from tests.datasets.logs import counted, events_of, item, zipped


def lines(*records, spell=json.dumps):
    return "".join(f"{spell(record)}\n" for record in records)


@pytest.mark.parametrize(("encoding", "low"), [("latin-1", "1"), ("utf-8", "0.5")])
def test_movielens_1m_and_10m(load, encoding, low):
    movies = '1::Misérables, Les (1995)::Drama|Musical\n2::"Great" Wars: IV (1977)::Sci-Fi\n'
    files = {
        "ml/ratings.dat": f"1::1::{low}::978300760\n1::2::5::978300761\n"
        "2::2::5::978300762\n2::1::4::978300763\n",
        "ml/movies.dat": movies.encode(encoding),
        "ml/users.dat": b"\0 would be refused, were it opened",
        "ml/tags.dat": "1::2::fun::978300769\n",
    }
    dataset = load({"ml.zip": zipped(files)})
    film = item(dataset, "1")
    assert (film.title, film.year, film.categories) == (
        "Les Misérables",
        1995,
        ("Drama", "Musical"),
    )
    assert item(dataset, "2").title == '"Great" Wars: IV'
    assert (dataset.n_events, dataset.scale.low, dataset.report.warnings) == (4, float(low), [])


def test_movielens_100k_from_a_folder(load, tmp_path):
    def flags(*on):
        return "|".join(str(int(n in on)) for n in range(19))

    films = f"1|Café, The (1995)|01-Jan-1995||http://x|{flags(3, 5)}\n267|unknown||||{flags(0)}\n"
    folder = tmp_path / "ml-100k"
    folder.mkdir()
    (folder / "u.item").write_bytes(films.encode("latin-1"))
    (folder / "u.data").write_text("9\t1\t3\t881250949\n9\t267\t4\t881250950\n")
    (folder / "u1.base").write_text("8\t1\t3\t881250949\n")
    dataset = load(folder)
    film = item(dataset, "1")
    assert (film.title, film.year, film.categories) == ("The Café", 1995, ("Animation", "Comedy"))
    assert (item(dataset, "267").title, item(dataset, "267").categories) == ("", ())
    assert (dataset.n_users, dataset.scale) == (1, Scale(1, 5, 1))


def test_amazon_2023_with_its_reported_faults(load):
    review = {"rating": 5.0, "title": "Headline", "text": "Good<br />read", "asin": "x"}
    review |= {"parent_asin": "0007", "user_id": "U", "timestamp": 1547589356557}
    book = {"main_category": "Books", "title": "Emma", "price": "from 9.5", "categories": []}
    book |= {"description": [], "features": ["A match.", "A muddle."], "parent_asin": "0007"}
    book |= {"store": "Jane Austen (Author)  Format: Paperback", "author": None}
    book |= {"details": {"Publisher": "Penguin; 2nd edition (May 6, 2003)"}}
    odd = review | {"parent_asin": "B2", "rating": 0.0, "timestamp": -1}
    dataset = load(
        {
            "Books.jsonl": lines(
                review,
                review,
                odd,
                review | {"user_id": "V"},
                review | {"user_id": "V", "parent_asin": "B3", "timestamp": 1647589356557},
            ),
            "meta_Books.jsonl": lines(book),
        }
    )
    bare, last = events_of(dataset, "U")
    assert (bare.item.title, bare.rating, bare.time) == ("", None, None)
    assert (last.review, last.time) == ("Good read", 1547589356.557)
    emma = last.item
    assert (emma.id, emma.title, emma.brand, emma.year) == ("0007", "Emma", "Jane Austen", 2003)
    assert (emma.categories, emma.price, emma.description) == (
        ("Books",),
        9.5,
        "A match. A muddle.",
    )
    assert [counted(dataset, w) for w in ("same user", "outside 1 to 5", "impossible")] == [1, 1, 1]


@pytest.mark.parametrize(
    ("spell", "fields"),
    [
        (repr, {"categories": [["Beauty", "Women's"]], "price": 5.04, "salesRank": {"Beauty": 1}}),
        (json.dumps, {"category": ["Beauty", "Women's"], "price": "$5.04", "description": []}),
    ],
    ids=["2014", "2018"],
)
def test_earlier_amazon_releases(load, spell, fields):
    review = {"reviewerID": "A1", "reviewerName": "Kim", "asin": "B1", "overall": 4.0}
    review |= {"reviewText": "Nice", "summary": "Ok", "unixReviewTime": 1391040000}
    review |= {"reviewTime": "01 30, 2014", "style": {"Size:": " 1 oz"}}
    product = {"asin": "B1", "title": "Soap &amp; Glory", "brand": "by\n  Lux"} | fields
    reviews = lines(review, review | {"asin": "B2", "unixReviewTime": 1391050000})
    dataset = load(
        {"reviews_Beauty_5.json": reviews, "meta_Beauty.json": lines(product, spell=spell)}
    )
    event = events_of(dataset, "A1")[0]
    assert (event.rating, event.time, event.review) == (4, 1391040000, "Nice")
    soap = event.item
    assert (soap.title, soap.brand, soap.price) == ("Soap & Glory", "Lux", 5.04)
    assert soap.categories == ("Beauty", "Women's")


def test_recbole_sequences_are_parted_by_spaces(load):
    dataset = load(
        {
            "ml.inter": "user_id:token\titem_id:token\trating:float\n1\t1\t3\n1\t2\t5\n",
            "ml.item": "item_id:token\tmovie_title:token_seq\trelease_year:token\tclass:token_seq\n"
            "1\tToy Story\t1995\tAnimation Children's\n2\tHeat\tunkonwn\tCrime\n",
            "ml.user": "user_id:token\tage:token\n1\t24\n",
        }
    )
    toy = item(dataset, "1")
    assert (toy.title, toy.year, toy.categories) == ("Toy Story", 1995, ("Animation", "Children's"))
    assert dataset.source == "RecBole atomic files: ml.inter, ml.item"


@pytest.mark.parametrize(
    ("path", "users", "events", "fields"),
    [
        ("ml-latest-small.zip", 610, 100_836, {"title", "categories", "year", "rating"}),
        ("amazon2023-beauty", 253, 2_535, {"title", "brand", "price", "description", "rating"}),
        ("amazon2023-gift-cards", 8, 10, {"title", "categories", "brand", "rating"}),
        ("amazon2014-beauty", 22_363, 153_776, {"title", "categories", "brand", "price"}),
        ("amazon-books", 14_585, 39_443, {"title"}),
    ],
)
def test_the_real_samples(load, shared_datasets, path, users, events, fields):
    dataset = load(shared_datasets / path)
    assert (dataset.n_users, dataset.n_events + counted(dataset, "same user")) == (users, events)
    assert fields <= set(dataset.fields) and ("rating" in fields) == bool(dataset.scale)
    assert not any("&amp;" in each.title for each in dataset.sample)
