"""Small files in the forms of public ones that used to be misread, and what is made of them."""

import json
from pathlib import Path

import pytest

from core.cli.main import main
from core.domain import Scale
from core.profiles import read_profile_texts, traits_from_text
from tests.datasets.logs import counted, events_of

CASES = Path(__file__).parent / "cases"


def case(folder):
    return sorted((CASES / folder).iterdir())


def test_zero_labels_are_not_choices(load):
    dataset = load(*case("label-ignored"))
    assert (dataset.n_events, counted(dataset, "'label:float' is 0")) == (300, 300)
    assert not any("Mystery" in event.item.categories for event in events_of(dataset, "0"))


def test_the_command_keeps_a_to_read_shelf_on_request_and_accounts_for_rows_and_columns(capsys):
    library = str(CASES / "one-person-export/library.csv")
    with pytest.raises(SystemExit):
        main(["import", library, "--name", "books", "--keep-all", "--json"])
    made = json.loads(capsys.readouterr().out)
    assert made["rows"] == {"read": 60, "dropped": 0, "merged": 0, "kept": 60}
    unused = ["ISBN", "Average Rating", "Bookshelves", "My Review"]  # the last is empty
    assert made["unused_columns"] == {"library.csv": unused}


def test_hours_are_feedback_and_their_order_is_no_time(load):
    dataset = load(*case("sorted-by-playtime"))
    history = dataset.history("9001")
    assert (dataset.n_events, dataset.scale.unit) == (480, "hours")
    assert max(event.rating for event in history.window(15)) == 5
    assert max(event.rating for event in history.held_out) > 2


def test_small_integers_are_no_review(load):
    dataset = load(*case("feedback-as-review"))
    events = [event for user in dataset.user_ids(range(20)) for event in events_of(dataset, user)]
    assert sum(event.rating is not None and not event.review for event in events) == 480
    assert dataset.items(["1"])["1"].categories == ("Comedy",)


def test_one_persons_exports(load):
    films, books, viewing = map(load, case("one-person-export"))
    assert [(d.n_users, d.n_events) for d in (films, books, viewing)] == [(1, 60), (1, 40), (1, 60)]
    first = events_of(films, "me")[0]
    assert (first.item.id, first.rating, first.item.year) == ("tt9900000", 9, 1960)
    assert (first.item.categories, films.n_items) == (("Mystery",), 60)
    assert (books.scale, counted(books, "to-read")) == (Scale(1, 5), 20)
    assert events_of(viewing, "me")[-1].item.title == "Salt Engine: Season 1: Part 1"


def test_sets_of_tags_are_categories_and_an_id_is_no_title(load):
    dataset = load(*case("tag-sets"))
    book = dataset.items(["5000"])["5000"]
    assert (book.categories, book.title) == (("推理", "长篇", "新书"), "")


def test_minds_histories_come_before_its_clicks(load):
    dataset = load(*case("mind-impressions"))
    first = (CASES / "mind-impressions/behaviors.tsv").read_text().split("\t")[3].split()
    assert [e.item.id for e in events_of(dataset, "U70")] == [*first, "N570", "N549", "N546"]
    assert (dataset.n_users, counted(dataset, "no choice")) == (20, 240)
    news = dataset.items(["N500"])["N500"]
    assert (news.title, news.categories) == ("Salt Engine", ("mystery",))


def test_a_list_that_is_named_as_the_item_is_still_a_list(load):
    dataset = load(*case("mind-impressions"), columns={"user": "2", "item": "4"})
    assert (dataset.n_users, dataset.n_events, dataset.fields[0]) == (20, 20 * 14, "title")


def test_a_matrix_of_ratings(load):
    dataset = load(*case("rating-matrix"))
    assert (dataset.n_users, dataset.n_events, dataset.scale) == (20, 480, Scale(1, 5))
    assert {event.item.id: event.rating for event in events_of(dataset, "1")}["4"] == 5


@pytest.mark.parametrize("name", ["personas.csv", "personas_no_id.csv"])
def test_tastes_joined_by_bars_are_traits_of_their_own(load, name):
    texts = read_profile_texts(
        CASES / "personas-pipe" / name, load(CASES / "personas-pipe/log.csv")
    )
    assert [trait.text for trait in traits_from_text(texts["0"])] == [
        "I enjoy mystery films.", "I avoid comedy films.", "I have a soft spot for western."
    ]  # fmt: skip


def test_a_bar_within_a_trait_stays():
    assert len(traits_from_text("Likes Action|Comedy and “Mask | for dry skin”")) == 1
