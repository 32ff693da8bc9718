"""Services' exports of one account, which have no user column."""

import pytest

from core.domain import Scale, TraitscopeError
from tests.datasets.logs import counted, events_of, zipped

FILMS = "Date,Name,Year,Letterboxd URI"
DIARY = f"""{FILMS},Rating,Rewatch,Tags,Watched Date
2024-05-01,Dune,2021,https://boxd.it/a1,4.5,,cinema,2022-03-01
2024-05-01,Dune,1984,https://boxd.it/a2,2,,,2021-01-01
2024-05-02,Heat,1995,https://boxd.it/a3,5,,,2020-06-01
2024-05-03,Heat,1995,https://boxd.it/a4,,Yes,,2023-06-01
"""
WATCHLIST = f"{FILMS}\n2024-01-01,Alien,1979,https://boxd.it/f9\n"


def seen(dataset):
    return [(event.item.id, event.rating) for event in events_of(dataset, "me")]


def test_a_diary_goes_by_the_day_of_watching_and_keeps_remakes_apart(load):
    dataset = load({"diary.csv": DIARY})
    assert seen(dataset) == [("Dune (1984)", 2), ("Dune (2021)", 4.5), ("Heat", 5)]
    assert dataset.scale == Scale(0.5, 5, 0.5) and "categories" not in dataset.fields
    assert any("rather than 'Date'" in remark for remark in dataset.report.remarks)


def test_letterboxds_whole_archive(load):
    files = {
        "profile.csv": "Date Joined,Username,Given Name,Favorite Films\n2020-01-01,ann,Ann,\n",
        "diary.csv": DIARY,
        "ratings.csv": f"{FILMS},Rating\n2024-05-01,Dune,2021,https://boxd.it/f1,4.5\n",
        "watched.csv": f"{FILMS}\n2024-06-01,Dune,2021,https://boxd.it/f1\n2024-06-02,Up,2009,x\n",
        "watchlist.csv": WATCHLIST,
        "deleted/diary.csv": DIARY.replace("Heat", "Big"),
    }
    dataset = load({"export.zip": zipped(files)})
    assert dict(seen(dataset)) == {"Dune (1984)": 2, "Dune (2021)": 4.5, "Heat": 5, "Up": None}
    assert counted(dataset, "no choice") == 1


def test_a_watchlist_is_no_history(load):
    with pytest.raises(TraitscopeError, match="only on a list for later"):
        load({"watchlist.csv": WATCHLIST})


def test_netflixs_viewing_activity_has_profiles_durations_and_trailers(load):
    rows = ["Heat,02:10:00,", "Up,00:01:30,", "Big,00:40:00,", "Big,00:50:00,", "It,00:00:09,HOOK"]
    text = "Profile Name,Start Time,Title,Duration,Supplemental Video Type,Country\n" + "".join(
        f"Ann,2021-03-0{n} 20:00:00,{row},US\n" for n, row in enumerate(rows, 1)
    )
    dataset = load(text)
    assert [(e.item.id, e.rating) for e in events_of(dataset, "Ann")] == [
        ("Heat", 2), ("Up", 1), ("Big", 1)
    ]  # fmt: skip
    assert (dataset.scale.names[-1], counted(dataset, "trailer")) == ("130 or more", 1)


@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
def test_events_of_one_day_follow_the_direction_of_the_file(load, step):
    rows = [f"Part {n},5/{20 + n // 4}/22\n" for n in range(12)]
    dataset = load("Title,Date\n" + "".join(rows[::step]))
    assert seen(dataset) == [(f"Part {n}", None) for n in range(12)]


def test_a_books_year_is_that_of_its_first_edition(load):
    header = "Book Id,Title,My Rating,Year Published,Original Publication Year,Exclusive Shelf"
    dataset = load(f"{header}\n1,Emma,4,2005,1815,read\n2,Dune,5,1990,1965,read\n")
    assert dataset.items(["1"])["1"].year == 1815
    assert any("rather than 'Year Published'" in remark for remark in dataset.report.remarks)


def test_an_artist_is_not_the_listener(load):
    rows = "".join(f"2021-03-0{n},Band {n % 3},Intro,{n}000\n" for n in range(1, 10))
    dataset = load(f"endTime,artistName,trackName,msPlayed\n{rows}")
    assert seen(dataset) == [("Intro (Band 1)", 1), ("Intro (Band 2)", 2), ("Intro (Band 0)", 2)]


@pytest.mark.parametrize(
    "text",
    [
        "movieId,title,genres\n1,Alien,Horror\n2,Heat,Crime\n",
        "anime_id,name,rating\n1,Akira,8.17\n2,Paprika,8.05\n",
        "title,rating,gender\nAlien,4,f\nHeat,3,m\n",
        DIARY.replace("Tags", "Friend").replace("cinema", "Ann").replace(",,2", ",Bo,2"),
    ],
    ids=["items", "items with averages", "a survey", "several people's diaries"],
)
def test_what_may_not_be_one_persons_is_not_taken_for_it(load, text):
    with pytest.raises(TraitscopeError, match="holds the user"):
        load(text)
