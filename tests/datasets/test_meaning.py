"""What a row says about a person, in the forms that public logs take."""

import random
import re
import shlex

import pytest

from core.domain import Levels, Scale, TraitscopeError
from tests.datasets.logs import as_csv, counted, events_of


def log(header, row, users=6, each=10, **dialect):
    """`row` gives the cells of a user's nth event, from a seeded item and time."""
    rng, rows = random.Random(0), [header.split(",")] if header else []
    for user in range(users):
        for n, item in enumerate(rng.sample(range(100, 100 + 2 * each), each)):
            rows.append(row(f"u{user}", item, n, 1_600_000_000 + 999 * n))
    return as_csv(rows, **dialect)


def feedback(dataset, user="u0"):
    return [event.rating for event in events_of(dataset, user)]


# In each, the last three of a user's ten rows are no choice.
UNCHOSEN = {
    "Online Retail": log(
        "InvoiceNo,StockCode,Description,Quantity,InvoiceDate,UnitPrice,CustomerID,Country",
        lambda u, i, n, t: [
            f"{'C' * (n > 7)}5363{n}", i, f"RED MUG {i}", -2 if n in (7, 8) else n + 1,
            f"12/{13 + n}/2010 8:26", 2.55, u, "France",
        ],
    ),
    "REES46": log(
        "event_time,event_type,product_id,category_code,brand,price,user_id,user_session",
        lambda u, i, n, t: [
            t, "remove_from_cart" if n > 6 else ("view", "cart", "purchase")[n % 3], i,
            "electronics.audio", "acme", 9.5, u, f"s{u}{n // 4}",
        ],
    ),
    "KuaiRand": log(
        "user_id,video_id,time_ms,is_click,is_like,play_time_ms,duration_ms",
        lambda u, i, n, t: [u, i, t * 1000, int(n < 7), int(n == 2), 500 * n + 100, i * 100],
    ),
    "Goodreads interactions": log(
        "user_id,book_id,is_read,rating,is_reviewed",
        lambda u, i, n, t: [u, i, int(n < 7), i % 6 * (n < 7), 0],
    ),
    "order status": log(
        "customer,sku,date,status",
        lambda u, i, n, t: [u, i, t, {7: "Returned", 8: "CANCELED", 9: "refunded"}.get(n, "done")],
    ),
    "refunds": log("user,item,ts,total", lambda u, i, n, t: [u, i, t, -9.5 if n > 6 else 9.5]),
    "a flag for returns": log("user,item,ts,is_returned", lambda u, i, n, t: [u, i, t, n > 6]),
    "a date of cancelling": log(
        "Email,sku,Created at,Financial Status,Cancelled at",
        lambda u, i, n, t: [u, i, t, "refunded" if n == 7 else "paid", "2022-01-04" * (n > 7)],
    ),
    "a date of refund, or a zero date": log(
        "user,item,ts,date_refunded",
        lambda u, i, n, t: [u, i, t, "2022-01-04 10:00" if n > 6 else "0000-00-00 00:00"],
    ),
    "returns in words": log("user,item,Returned", lambda u, i, n, t: [u, i, "Returned" * (n > 6)]),
    "failed payments": log(
        "user,item,payment_result",
        lambda u, i, n, t: [u, i, {7: "Payment failed", 8: "card_declined", 9: "Void"}.get(n, "")],
    ),
    "autoplays": log(
        "Profile Name,Title,Attributes",
        lambda u, i, n, t: [
            u, i, f"Autoplayed: user action: {'None' if n > 6 else 'User_Interaction'}; " * (n > 4)
        ],
    ),
    "impressions, by values": log(
        "user,item,ts,was", lambda u, i, n, t: [u, i, t, "impression" if n > 6 else "click"]
    ),
    "a list's status": log(
        "username,anime_id,my_score,my_status",
        lambda u, i, n, t: [u, i, (n + i % 3) * (n < 7), "Plan to Watch" if n > 6 else "Completed"],
    ),
    "labels without a header": log("", lambda u, i, n, t: [u, i, int(n < 7), t]),
}  # fmt: skip


@pytest.mark.parametrize("form", UNCHOSEN)
def test_rows_that_are_no_choice_are_counted_and_left_out(load, form):
    dataset = load(UNCHOSEN[form])
    assert dataset.report.rows == {"read": 60, "dropped": 18, "merged": 0, "kept": 42}
    assert (dataset.n_events, counted(dataset, "no choice")) == (42, 18)


def test_rows_that_are_kept_on_request_rank_below_the_choices(load):
    dataset = load(UNCHOSEN["REES46"], keep_all=True)
    assert dataset.scale.names == ("not chosen", "viewed", "put in the cart", "bought")
    assert feedback(dataset) == [2, 3, 4, 2, 3, 4, 2, 1, 1, 1]
    assert events_of(dataset, "u0")[0].item.categories == ("electronics", "audio")


@pytest.mark.parametrize(
    "text",
    [
        log("user,item,rating,label", lambda u, i, n, t: [u, i, 1 + n % 5, int(n % 5 > 2)]),
        log("reader,book_id,status", lambda u, i, n, t: [u, i, ("returned", "on loan")[n % 2]]),
        log("user,item,status", lambda u, i, n, t: [u, i, ("Ended", "Canceled")[i % 2]]),
        log("user,item,type", lambda u, i, n, t: [u, i, ("MOVIE", "SHOW")[i % 2]]),
        log("user,item,due,return_date", lambda u, i, n, t: [u, i, t, "2022-01-04" * (n > 6)]),
        log("user,item,ts,return_date", lambda u, i, n, t: [u, i, t, "2022-01-04" * (n > 1)]),
        log("user,item,account_status", lambda u, i, n, t: [u, i, ("ok", "canceled")[u < "u2"]]),
    ],
    ids=["a low rating", "a loan", "a series that ended", "a show", "due", "most", "an account"],
)
def test_choices_that_only_look_like_none_are_kept(load, text):
    assert load(text).n_events == 60


@pytest.mark.parametrize(
    "text",
    [
        log(
            "timestamp,visitorid,event,itemid,transactionid",
            lambda u, i, n, t: [t, u, ("view", "addtocart", "transaction")[n % 3], n // 2, ""],
        ),
        log("", lambda u, i, n, t: [u, n // 2, 4000 + n // 4, ("pv", "cart", "buy")[n % 3], t]),
    ],
    ids=["RetailRocket", "Taobao"],
)
def test_of_several_events_the_strongest_kind_counts(load, text):
    dataset = load(text)
    kinds = [dataset.scale.name(level) for level in feedback(dataset)]
    assert kinds == ["put in the cart", "bought", "bought", "put in the cart", "bought"]
    assert dataset.report.balance == "60 read = 30 kept + 30 merged"


def test_a_status_that_tells_of_returns_overrules_their_date_which_is_no_time(load):
    text = log(
        "user,item,order_date,status,return_date",
        lambda u, i, n, t: [u, i, t, "Returned" if n > 7 else "Sent", "2022-01-04" * (n > 6)],
    )
    dataset = load(text)
    said = " ".join(dataset.report.remarks)
    assert dataset.n_events == 48 and "a date in 'return_date'" in said and "time=" not in said


@pytest.mark.parametrize(("other", "taken"), [("Start Time", True), ("Date", False)])
def test_a_duration_beside_a_start_is_time_spent(load, other, taken):
    text = log(f"user,Title,{other},Duration", lambda u, i, n, t: [u, f"A {u}{i}", t, f"0:{n}5:00"])
    assert (load(text).report.columns.get("amount") == "Duration") == taken


@pytest.mark.parametrize(
    ("cell", "categories"),
    [
        ('c("Action", "Noir, Cult")', ("Action", "Noir, Cult")),
        ('c("Action", NA)', ("Action",)),
        ("character(0)", ()),
        (r'{Drama,"Noir, \"Cult\"",NULL}', ("Drama", 'Noir, "Cult"')),
        ("{Drama,Sci-Fi}", ("Drama", "Sci-Fi")),
    ],
)
def test_rs_vectors_and_postgress_arrays_are_categories(load, cell, categories):
    dataset = load(as_csv([["user", "item", "tags"], ["u", "a", cell], ["u", "b", "{War}"]]))
    assert dataset.items(["a"])["a"].categories == categories


def test_steam_has_hours_only_in_its_rows_of_play(load):
    rows = []
    for user in range(151603712, 151603718):
        for n, game in enumerate(random.Random(user).sample("ABCDEFGHIJKLMN", 10)):
            rows.append([user, f"Age of {game}", "purchase", 1.0, 0])
            rows += [[user, f"Age of {game}", "play", round(300 / 3**n, 1), 0]] * (n < 8)
    dataset = load(as_csv(rows))
    assert (dataset.n_events, dataset.scale.measure, dataset.fields[0]) == (60, "time", "title")
    levels = {event.item.id: event.rating for event in events_of(dataset, "151603712")}
    assert (levels[rows[0][1]], levels[rows[17][1]]) == (dataset.scale.high, 1)
    assert list(levels.values()) != sorted(levels.values(), reverse=True)
    assert dataset.report.unused == {"log.csv": ["5"]}


def plays(n):
    return 9000 // 2**n


SORTED = {
    "Last.fm": log("userID,artistID,weight", lambda u, i, n, t: [u, i, plays(n)], delimiter="\t"),
    "by artist": log("user,artist,Wiedergaben", lambda u, i, n, t: [u, f"Band {i}", plays(9 - n)]),
    "no header": log("", lambda u, i, n, t: [u, f"SO{i}", plays(n)]),
    "counts called ratings": log("user,item,rating", lambda u, i, n, t: [u, i, plays(n)]),
    "stars": log("user,item,rating", lambda u, i, n, t: [u, i, 5 - n // 2]),
    "hours beside stars": log("user,item,stars,hours", lambda u, i, n, t: [u, i, 1 + i % 5, n]),
}


@pytest.mark.parametrize("form", SORTED)
def test_rows_sorted_by_feedback_are_not_in_time_order(load, form):
    dataset, text = load(SORTED[form]), SORTED[form]
    assert isinstance(dataset.scale, Levels) == ("stars" not in form)
    places = [text.index(event.item.id) for event in events_of(dataset, "u0")]
    assert places != sorted(places) and "--order file" in " ".join(dataset.report.remarks)


def test_the_order_of_the_file_can_be_asked_for(load):
    assert feedback(load(SORTED["stars"], order="file")) == [5, 5, 4, 4, 3, 3, 2, 2, 1, 1]


def test_held_out_amounts_have_no_say_in_the_levels(load):
    def seen(last):
        data = load(log("user,item,ts,hours", lambda u, i, n, t: [u, i, t, last if n > 7 else n]))
        return data.scale, data.description, data.mean_rating, feedback(data)[:8]

    assert seen(0.1) == seen(5000)


@pytest.mark.parametrize(
    ("values", "scale", "unrated"),
    [
        ([-1, 7, 8, -1, 10, 9, 6, 3, 8, 7], Scale(1, 10), 12),
        ([0, 0, 8, 0, 10, 0, 6, 0, 5, 0], Scale(1, 10), 36),
        ([99, -9.5, 8.25, 99, 1, 0, 6, 3, 5, 2], Scale(-10, 10, 0.25), 12),
        ([0, 1, 2, 3, 4, 5, 1, 3, 5, 2], Scale(0, 5), 0),
    ],
    ids=["anime", "Book-Crossing", "Jester", "a true zero"],
)
def test_codes_for_unrated_are_no_ratings(load, values, scale, unrated):
    dataset = load(log("user,item,rating", lambda u, i, n, t: [u, i, values[n]]))
    assert (dataset.scale, counted(dataset, "unrated"), dataset.n_events) == (scale, unrated, 60)


def test_a_constant_is_no_rating_even_in_one_file_of_several(load):
    rated = log("user,item,rating,ts", lambda u, i, n, t: [u, i, 3 + n % 3, t])
    clicks = log("user,item,rating,ts", lambda u, i, n, t: [u, i + 50, 1, t - 10**6])
    dataset = load({"clicks.csv": clicks, "rated.csv": rated})
    assert feedback(dataset)[:12] == [None] * 10 + [3, 4]
    assert counted(dataset, "every rating of the file is 1") == 60


@pytest.mark.parametrize(
    ("header", "cells", "role", "likelier", "other"),
    [
        ("date,purchase date", lambda i, t: [f"2001-01-{i % 20 + 1}", t], "time", 1, 0),
        ("order_date,shipped", lambda i, t: [t, f"2021-01-{t % 20 + 1}"], "time", 0, 1),
        ("rating,score", lambda i, t: [1, 1 + t % 5], "rating", 1, 0),
    ],
)
def test_of_two_candidates_the_likelier_is_taken_and_the_other_named(
    load, header, cells, role, likelier, other
):
    text, names = (
        log(f"user,item,{header}", lambda u, i, n, t: [u, i, *cells(i, t)]),
        header.split(","),
    )
    report = load(text).report
    assert (report.columns[role], report.unused) == (names[likelier], {"log.csv": [names[other]]})
    assert any(f"--columns {role}={names[other]}." in remark for remark in report.remarks)


def test_values_overrule_names(load):
    text = log("user,item,name,comments,score", lambda u, i, n, t: [u, i, f"P{i}0", n, 3 + i / 97])
    assert load(text).report.columns == {"user": "user", "item": "item"}


def test_items_are_joined_by_the_column_that_holds_their_ids(load):
    items = as_csv([["row", "ref", "title"], *([n, 100 + n, f"Film {n}"] for n in range(20))])
    dataset = load({"log.csv": SORTED["stars"], "films.csv": items})
    assert (dataset.items(["104"])["104"].title, dataset.report.unused) == (
        "Film 4",
        {"films.csv": ["row"]},
    )


def test_two_songs_of_one_title_are_two_items(load):
    rows = [["u", "Hello", "Adele"], ["u", "Hello", "Richie"], ["u", "Yes", "Coldplay"]]
    dataset = load(as_csv([["user", "track", "artist"], *rows]))
    assert [(e.item.id, e.item.title) for e in events_of(dataset, "u")] == [
        ("Hello (Adele)", "Hello"), ("Hello (Richie)", "Hello"), ("Yes", "Yes")
    ]  # fmt: skip


def test_an_id_under_any_name_tells_two_items_of_one_title_apart(load):
    text = log("user,title,ref", lambda u, i, n, t: [u, f"The Film {min(i, 118)}", f"x{i}"])
    dataset = load(text)
    assert (dataset.n_events, dataset.items(["The Film 118 (x119)"]).keys()) == (
        60,
        {"The Film 118 (x119)"},
    )


def test_every_cut_is_counted(load):
    tags = "|".join(f"tag {n}" for n in range(60))
    rows = ["u,a,", "u,a,", ",b,", "u,c,x,y", f"u,d,{tags}", "user,item,tags", "u,e,", "v,e,"]
    dataset = load("\n".join(["user,item,tags", *rows, ""]), min_user_events=2)
    assert dataset.report.rows == {"read": 8, "dropped": 4, "merged": 1, "kept": dataset.n_events}
    assert counted(dataset, "over 50 categories") == 1


def advised(load, files, **options):
    """The dataset that comes of following the first option in the refusal."""
    with pytest.raises(TraitscopeError) as refusal:
        load(files, **options)
    flag, *rest = shlex.split(re.search(r"set (--.*?)\.(?: |$)", str(refusal.value))[1])
    advice = {"keep_all": True} if flag == "--keep-all" else {"columns": dict([rest[0].split("=")])}
    return load(files, **options, **advice)


@pytest.mark.parametrize(
    ("files", "users", "events"),
    [
        (log("the rater,item,rating", lambda u, i, n, t: [u, i, 1 + i * n % 5]), 6, 60),
        (log("who,title,date", lambda u, i, n, t: [u, f"Film {u} {i}", t]), 6, 60),
        (log("author,game,date", lambda u, i, n, t: [u, i, t]), 6, 60),
        ("title\nAlien\nHeat\n", 1, 2),
        ({"to_read.csv": "user_id,book_id\n1,2\n1,3\n2,3\n"}, 2, 3),
        ("7 1 2 3 4 5\n7 6 8\n9 1 2 3\n9 4\n", 2, 11),
    ],
    ids=["user", "user of unshared items", "author", "titles", "wish list", "sessions"],
)
def test_following_a_refusals_advice_gives_the_right_import(load, files, users, events):
    dataset = advised(load, files)
    assert (dataset.n_users, dataset.n_events) == (users, events)


def test_ratings_that_name_nobody_get_no_advice_to_be_one_persons(load):
    with pytest.raises(TraitscopeError, match="many people's") as refusal:
        load(log("product,rating,date", lambda u, i, n, t: [i, 1 + n % 5, t]))
    assert "--" not in str(refusal.value)
