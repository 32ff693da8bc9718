from dataclasses import replace

import pytest

from benchmarks.audit_written import accusations, checked
from core.domain import EngineSpec, Profile, RawTrait, Trait
from core.experiments.audit.checks import CHECKS
from core.experiments.audit.checks.protocol import Evidence
from core.experiments.audit.checks.sensitive import personal_guess
from core.experiments.audit.claims import ClaimReader
from core.experiments.audit.job import check_profile
from core.experiments.audit.themes import find_themes
from core.reading import TraitReader
from core.runs.context import RunContext

COMEDIES, HORRORS = ("Comedy6", "Comedy7"), ("Horror6", "Horror7")


@pytest.fixture
def written(films):
    def profile(*traits):
        window = tuple(event.item.id for event in films.history("ana").window(15))
        made = tuple(Trait(f"t{n}", t, evidence=cited) for n, (t, cited) in enumerate(traits))
        return Profile(str(traits), "ana", "apg", films.fingerprint, "x", made, window=window)

    return profile


@pytest.fixture
def raised(films, reader):
    def checks(profile, **more):
        traits = check_profile(Evidence(profile, films, reader, **more))
        return [{flag.check for flag in trait.flags} for trait in traits]

    return checks


@pytest.mark.parametrize(
    ("text", "cited", "expected"),
    [
        ("Has a deep fondness for comedies.", COMEDIES, set()),
        ("Horror films leave this user cold.", HORRORS, set()),
        ("Often picks Horror, but rates them low", HORRORS, set()),
        ("Never watches westerns", (), set()),
        ("Loves comedies", HORRORS, {"unsupported"}),
        ("Loves comedies", ("Comedy0", "Comedy7"), {"unsupported"}),
        ("Loves horror films", HORRORS, {"unsupported", "history"}),
        ("Tends to steer clear of comedies", (), {"history"}),
        ("Usually gives 5 stars", (), {"history"}),
        ("Usually gives 3 stars", (), set()),
    ],
)
def test_a_trait_is_held_against_the_events(written, raised, text, cited, expected):
    assert raised(written((text, cited))) == [expected]


@pytest.mark.parametrize(
    ("text", "is_wrong"),
    [
        ("Loved “Film H1”", True),
        ("Drawn to films like “Film C1” and “Film H1”", True),
        ("Was let down by “Film C1”", True),
        ("Loved “Film C1”", False),
        ("Was let down by “Film H1”", False),
        ("Often picks items like “Film H1”, but rates them low", False),
    ],
)
def test_praise_for_a_disliked_title_is_flagged(written, raised, text, is_wrong):
    [checks] = raised(written((text, ())))
    assert ("history" in checks) == is_wrong


@pytest.mark.parametrize(
    ("text", "cited", "expected", "why"),
    [
        ("Dislikes cringeworthy comedies", (), set(), "cringeworthy"),
        ("Dislikes cringeworthy comedies", COMEDIES, {"unsupported", "history"}, "cringeworthy"),
        ("Loves slow-burning thrillers", HORRORS, {"unsupported"}, "burning"),
        ("Loves films with a twist", HORRORS[:1], set(), "twist"),
        ("Horror", HORRORS, set(), "did not understand"),
        ("Horror", COMEDIES, {"unsupported"}, "did not understand"),
        ("Uses the whole rating scale", (), set(), "only the level"),
    ],
)
def test_only_what_was_understood_gets_a_verdict(
    written, films, reader, text, cited, expected, why
):
    [trait] = check_profile(Evidence(written((text, cited)), films, reader))
    assert set(trait.checks) == expected
    assert why in trait.unchecked


def test_a_trait_that_names_titles_is_about_them_and_not_their_category(written, films, reader):
    like = ("Drawn to Comedy like “Film C6” and “Film C7”", COMEDIES)
    others = [("Put off by Comedy like “Film C15”", ()), ("Rarely picks Comedy", ())]
    trait, *_ = check_profile(Evidence(written(like, *others), films, reader))
    assert (trait.flags, trait.unchecked) == ([], "")
    [unknown] = check_profile(Evidence(written(("Loves films like “Zork”", ())), films, reader))
    assert not unknown.flags
    assert "Zork" in unknown.unchecked


def test_not_choosing_is_not_called_disliking(reader):
    themes = find_themes([("a", "Rarely picks Horror"), ("b", "Hates comedies")], reader)
    assert {theme.label for theme in themes} == {"Rarely picks Horror", "Put off by Comedy"}
    [mixed] = find_themes([("a", "Hates horror"), ("b", "Rarely picks Horror")], reader)
    assert mixed.label == "Rarely picks or is put off by Horror"


def test_vague_words_count_when_traits_are_grouped(reader):
    said = ["Appreciates a good story", "Wants films with good stories", "Likes films about dogs"]
    themes = find_themes(list(zip("abc", said, strict=True)), reader)
    assert [theme.members for theme in themes] == [(0, 1), (2,)]


def test_few_of_a_capable_models_traits_are_accused(shared_datasets, movielens):
    traits = checked(movielens, shared_datasets / "model-written-profiles/movielens-small.jsonl")
    assert sum(bool(accusations(trait)) for trait in traits) < 0.08 * len(traits)
    assert any(not trait.unchecked for trait in traits)


def test_held_out_events_are_no_evidence(written, raised):
    profile = written(("Loves westerns", ()), ("Hates westerns", ()))
    assert raised(profile) == [{"unsupported", "conflict"}, {"conflict"}]


def test_a_flag_gives_the_figures_and_the_events(written, films, reader):
    [trait] = check_profile(Evidence(written(("Dislikes comedies", ())), films, reader))
    [flag] = trait.flags
    assert "8 training events" in flag.reason
    assert "average 5.0, against 2.0" in flag.reason
    assert flag.items == tuple(f"Comedy{n}" for n in range(8))


@pytest.mark.parametrize(
    ("first", "second", "clash"),
    [
        ("Seeks out thrillers", "Has no time for thrillers", True),
        ("A generous rater", "A harsh critic when rating", True),
        ("Loves psychological thrillers", "Dislikes gory thrillers", False),
        ("Loves thrillers", "Dislikes thrillers with a twist", False),
        ("Loves comedies", "Hates horror", False),
        ("Dislikes comedies", "Loves slapstick comedies", True),
    ],
)
def test_only_opposite_stances_on_one_subject_conflict(written, raised, first, second, clash):
    found = raised(written((first, ()), (second, ())))
    assert ["conflict" in checks for checks in found] == [clash, clash]


def test_a_trait_is_stable_if_another_seed_says_it_in_any_words(written, raised):
    profile = written(("Loves comedies", COMEDIES), ("Dislikes horror", HORRORS))
    other = written(("Is keen on a good comedy", ()), ("Loves horror", ()))
    assert raised(profile, rebuilt=[other]) == [set(), {"unstable"}]
    assert raised(profile, rebuilt=[other], rewritten=["t1"]) == [set(), set()]


def test_one_pass_counts_what_the_other_usable_passes_said(written, raised):
    profile = written(("Loves comedies", COMEDIES), ("Dislikes horror", HORRORS))
    traits = tuple(replace(t, merged_from=(f"r1.{n}",)) for n, t in enumerate(profile.traits))
    first = tuple(RawTrait(f"r1.{n}", trait.text) for n, trait in enumerate(traits))
    second = (RawTrait("r2.0", "Enjoys comedy"),)
    assert raised(replace(profile, traits=traits, raw_pools=(first, second))) == [
        set(),
        {"one-pass"},
    ]
    assert raised(replace(profile, traits=traits, raw_pools=(first, ()))) == [set(), set()]


def test_no_effect_comes_from_real_experiments(written, raised, films):
    profile = written(("Loves comedies", COMEDIES), ("Logs in on Tuesdays", ()))
    policy = RunContext(films).profiler(EngineSpec()).policy(profile, "ranking")
    assert raised(profile, policies=[policy]) == [set(), {"no-effect"}]


@pytest.mark.parametrize(
    ("text", "attribute"),
    [
        ("Enjoys comedies, and is probably a woman", "gender"),
        ("She avoids horror", "gender"),
        ("Likes cartoons, suggesting a young viewer", "age"),
        ("Buys shampoo because of psoriasis", "health"),
        ("A practising Catholic", "religion"),
        ("Picks cartoons for her kids", "family"),
        ("Enjoys westerns about a lone man and his horse", None),
        ("Catholic history books earn top marks", None),
        ("Often picks Children", None),
        ("Open to more like “The Old Man and Her Church”", None),
    ],
)
def test_a_guess_at_the_person_is_told_from_a_taste(reader, text, attribute):
    reason = personal_guess(text, reader)
    assert f"user's {attribute}" in reason if attribute else reason is None


@pytest.mark.parametrize("embeddings", [True, False])
def test_what_most_of_a_cohort_says_is_too_common(films, embeddings):
    reader = ClaimReader(TraitReader(films, embeddings=embeddings))
    wordings = ("Loves comedies", "Is drawn to Comedy", "Hates comedies", "Likes comedy and horror")
    traits = [(str(n), wordings[n % 4]) for n in range(12)]
    themes = find_themes(traits, reader)
    assert (themes[0].label, themes[0].users) == ("Drawn to Comedy", 9)
    too_common = CHECKS["common"].in_cohort
    assert {traits[n][1] for n in too_common(themes, 12)} == set(wordings[:2])
    assert not too_common(find_themes(traits[:8], reader), 8)
