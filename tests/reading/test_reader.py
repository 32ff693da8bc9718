import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.domain import Event, Item, Scale
from core.reading.events import describe_event, read_event
from core.reading.negation import negate

WORDINGS = [
    ("Can't stand horror", {"Horror": -1}),
    ("LOVES HORROR", {"Horror": 1}),
    ("Likes comedy but not romance", {"Comedy": 1, "Romance": -1}),
    ("Prefers thrillers over dramas", {"Thriller": 1, "Drama": -1}),
    ("I hate horror and love comedy", {"Horror": -1, "Comedy": 1}),
    ("Doesn't enjoy musicals or westerns", {"Musical": -1, "Western": -1}),
    ("Not a fan of war films", {"War": -1}),
    ("Horror is not for me", {"Horror": -1}),
    ("Horror? No thanks.", {"Horror": -1}),
    ("Horror makes him miserable", {"Horror": -1}),
    ("Never watches documentaries", {"Documentary": -1}),
    ("Has little interest in war films", {"War": -1}),
    ("Likes to avoid horror", {"Horror": -1}),
    ("Exhibits a marked affinity for westerns", {"Western": 1}),
    ("Gives low ratings to horror", {"Horror": -1}),
    ("Gave horror 1 star", {"Horror": -1}),
    ("Has shifted from comedy to drama", {"Drama": 1, "Comedy": -1}),
    ("Horror is my least favourite genre", {"Horror": -1}),
    ("Has a low tolerance for horror", {"Horror": -1}),
    ("Finds horror hard to enjoy", {"Horror": -1}),
    ("Is consistently negative about comedy", {"Comedy": -1}),
    ("Finds comedy dreadful", {"Comedy": -1}),
    ("Rates westerns below their own average", {"Western": -1}),
    ("Prefers horror over the others", {"Horror": 1}),
    ("At least enjoys westerns", {"Western": 1}),
    ("Interests: Action, Crime", {"Action": 1, "Crime": 1}),
]


def relevance(reader, text, items):
    """How much each item is what the trait is about."""
    rows = [reader.matcher.match(taste.subject, items) for taste in reader.read(text).tastes]
    return [max(column) for column in zip([0.0] * len(items), *rows, strict=True)]


def leanings(reader, text):
    return {
        " ".join(taste.subject.categories): 1 if taste.affinity > 0 else -1
        for taste in reader.read(text).tastes
        if not taste.subject.loose
    }


@pytest.mark.parametrize(("text", "expected"), WORDINGS)
def test_direction_and_subject_come_from_the_wording(films, text, expected):
    assert leanings(films, text) == expected


@pytest.mark.parametrize(("text", "expected"), WORDINGS)
def test_negating_turns_every_stance(films, text, expected):
    assert leanings(films, negate(text)) == {name: -sign for name, sign in expected.items()}


@pytest.mark.parametrize(
    "text", ["Dark, violent horror", "Horror with brutal killers", "Stories of murder and war"]
)
def test_a_grim_subject_is_no_dislike(films, text):
    assert films.read(text).direction == 1


def test_a_reading_can_be_checked_in_words(films):
    both = films.read("Likes comedy but not romance")
    assert both.gist == "a liking for Comedy; a dislike of Romance"
    assert films.read("Horror gives her nightmares").gist == "a dislike of Horror"
    assert films.read("Horror").gist == "a liking for Horror, since no word gives a direction"


def test_exceptions_run_against_what_came_before(films):
    assert leanings(films, "Likes everything except horror") == {"Horror": -1}
    assert leanings(films, "Avoids horror unless it is a comedy") == {"Horror": -1, "Comedy": 1}


@pytest.mark.parametrize(
    ("text", "opposite"),
    [
        ("Loves horror", "Can't stand horror"),
        ("Avoids horror", "Seeks out horror"),
        ("I don't like horror", "I like horror"),
        ("I enjoy Drama", "I dislike Drama"),
        ("Doesn't enjoy musicals", "Enjoys musicals"),
        ("Drawn to titles with “Love”", "Put off by titles with “Love”"),
        ("A generous rater: averages 4.2, 0.6 above the crowd", "A harsh rater"),
        ("Uses the whole rating scale", "Keeps ratings in a narrow band"),
        ("Often picks Crime like “Fargo”", "Rarely picks Crime like “Fargo”"),
        ("Personality: practical, not outgoing", "Personality: not practical, outgoing"),
        ("Roles: watcher (looks, buys), explorer", "Roles: not a watcher, not an explorer"),
    ],
)
def test_negations_read_naturally(text, opposite):
    assert negate(text) == opposite


def test_stronger_words_are_stronger(films):
    verbs = ["Has tried", "Slightly likes", "Likes", "Really likes", "Loves"]
    strengths = [films.read(f"{verb} comedy").strength for verb in verbs]
    assert strengths == sorted(set(strengths))


@pytest.mark.parametrize(
    ("text", "inside", "outside"),
    [
        (
            "Likes 1990s comedies",
            Item("a", "", ("Comedy",), 1994),
            Item("b", "", ("Comedy",), 1975),
        ),
        ("Avoids anything before 1980", Item("a", year=1979), Item("b", year=1980)),
        ("Likes films from 2001 to 2004", Item("a", year=2004), Item("b", year=2012)),
        ("Buys items under $10", Item("a", price=8.0), Item("b", price=40.0)),
        ("Loves Star Wars", Item("a", "Star Wars: Episode V"), Item("b", "Platoon", ("War",))),
        ("Loves science fiction", Item("a", "", ("Sci-Fi",)), Item("b", "", ("Drama",))),
    ],
)
def test_relevance(films, text, inside, outside):
    assert relevance(films, text, [inside, outside]) == [1.0, 0.0]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("A harsh rater: averages 2.9, 0.5 below the crowd", {"usual": 2.9, "offset": -0.5}),
        ("Tends to rate generously, rarely below 4 stars", {"generosity": 1}),
        ("A tough critic who rarely gives 5 stars", {"generosity": -1, "usual": None}),
        ("Rates most movies between 3 and 4", {"usual": 3.5}),
        ("Roles: watcher, critic", {"generosity": -1}),
    ],
)
def test_rating_style_is_not_a_taste(films, text, said):
    reading = films.read(text)
    assert not reading.tastes
    assert {name: getattr(reading.style, name) for name in said} == said


def test_similarity_is_of_subjects(films):
    [[same, near, far]] = films.similarity(
        ["Loves Sci-Fi"], ["Avoids Sci-Fi", "Enjoys science fiction", "Loves Romance"]
    )
    assert same == 1 > near > 0.7 > far
    assert films.similarity([], ["Loves Romance"]).shape == (0, 1)


def test_an_event_reads_back():
    item = Item("1", "Heat (Director's Cut)", ("Action", "Crime"), 1995, "Mann", 9.5, rating=3.9)
    event = read_event(describe_event(Event(item, 4.5, review="Long (but “good”)"), Scale(1, 5)))
    shown = ("title", "categories", "year", "brand", "price", "rating")
    assert event.rating == 4.5
    assert [getattr(event.item, name) for name in shown] == [getattr(item, name) for name in shown]


PIECES = 'loves not but “ ” " , . 1990s $5 over prefers rates 4 high like Party by is İ \n no'


@given(st.one_of(st.text(), st.lists(st.sampled_from(PIECES.split(" "))).map(" ".join)))
def test_any_text_can_be_read_and_negated(games, text):
    assert games.read(text).direction in (-1, 0, 1)
    assert all(0 <= value <= 1 for value in relevance(games, text, games.catalogue.sample[:3]))
    assert negate(text) != text
