from collections import Counter
from dataclasses import replace

import pandas as pd
import pytest

from core.agents.what_if import what_if
from core.datasets import from_frames, planted
from core.domain import EngineSpec, Trait, TraitscopeError, Unavailable, UnknownChoice
from core.profiles import METHODS, ProfileSettings, read_profile_texts, traits_from_text
from core.runs.context import RunContext
from core.tasks import TASKS, make_instance


def profiler_of(dataset, **settings):
    return RunContext(dataset).profiler(EngineSpec(), ProfileSettings(**settings))


@pytest.fixture(scope="module")
def profiler(small):
    return profiler_of(small)


def test_replacing_held_out_events_leaves_profile_and_policies_identical(small, profiler, tmp_path):
    made = planted(users=40, items=400)
    history = small.history("u1")
    held_out = {event.item.id for event in history.held_out}
    untouched = sorted(set(made.items["item"]) - held_out - {e.item.id for e in history.train})
    events = made.events.copy()
    rows = (events["user"] == "u1") & events["item"].isin(held_out)
    events.loc[rows, "item"] = untouched[: rows.sum()]
    events.loc[rows, "rating"] = 1
    other = from_frames(events, made.items, folder=tmp_path / "other")
    assert other.history("u1").held_out != history.held_out

    altered = profiler_of(other)
    for task in TASKS:
        first, second = profiler.cast("u1", "apg", task), altered.cast("u1", "apg", task)
        assert replace(first.profile, id="", dataset="") == replace(
            second.profile, id="", dataset=""
        )
        assert replace(first.policy, id="", profile="") == replace(second.policy, id="", profile="")


def test_every_raw_trait_is_merged_or_dropped_with_a_reason(small, profiler):
    for user in small.user_ids(range(15)):
        profile = profiler.profile(user)
        raw = [trait for pool in profile.raw_pools for trait in pool]
        placed = [source for trait in profile.traits for source in trait.merged_from]
        placed += [gone.id for gone in profile.dropped]
        assert Counter(placed) == Counter(trait.id for trait in raw)
        assert all(gone.reason for gone in profile.dropped)
        assert {item for trait in raw for item in trait.evidence} <= {
            *profile.window,
            *profile.standouts,
        }
        assert len({tuple(t.text for t in pool) for pool in profile.raw_pools}) == 3


def test_only_apg_is_given_a_policy(profiler):
    personas = {method: profiler.cast("u2", method, "ranking").persona for method in METHODS}
    assert {m for m, p in personas.items() if p.attached is not None} == {"apg", "audited"}
    assert {m for m, p in personas.items() if p.path} == {"apg", "audited", "unmapped"}
    assert personas["semantic"].traits == personas["apg"].traits
    assert personas["none"].text == ""
    assert len(personas["recent"].traits) == len(profiler.window("u2")) > 15


@pytest.mark.parametrize("task", TASKS)
def test_a_generated_path_is_shared_by_users_and_can_be_followed(small, task):
    profiler = profiler_of(small, path="generated")
    first, second = (profiler.cast(user, "apg", task).persona for user in ("u1", "u2"))
    assert first.path == second.path
    decision = profiler.engine.decide(first, make_instance(small, "u1", task).question)
    assert [output.step for output in decision.steps] == [step.id for step in first.path]


def test_settings_make_new_versions_and_leave_old_ones(small, profiler):
    short = RunContext(small, store=profiler.store).profiler(
        EngineSpec(), ProfileSettings(window=5)
    )
    usual, other = profiler.profile("u3"), short.profile("u3")
    assert (len(usual.window), len(other.window)) == (15, 5)
    assert profiler.store.find(usual.id) == usual != other


def test_hidden_titles_reach_neither_the_window_nor_a_probe(small):
    profiler = profiler_of(small, hide_titles=True)
    policy = profiler.cast("u1", "apg", "ranking").policy
    assert not any(event.item.title for event in profiler.window("u1"))
    assert not any(item.title for probe in policy.probes for item in probe.candidates)


def test_a_tiny_log_with_nothing_but_ids_is_explained(tmp_path):
    events = pd.DataFrame({"user": ["a", "a", "a", "b"], "item": ["1", "2", "3", "1"]})
    profiler = profiler_of(from_frames(events, folder=tmp_path / "tiny"))
    assert profiler.cast("a", "apg", "ranking").profile.window == ("1", "2")
    with pytest.raises(Unavailable, match="only one event"):
        profiler.profile("b")
    with pytest.raises(Unavailable, match="no ratings"):
        profiler.cast("a", "apg", "rating")
    with pytest.raises(UnknownChoice, match=r"'magic'.*semantic"):
        profiler.profile("a", "magic")


def test_what_if_shows_new_and_reworded_traits_at_every_step(profiler):
    persona = profiler.cast("u1", "apg", "ranking").persona
    edited = what_if(persona, {"t1": None, "t2": "Avoids trivia"}, ["Loves dragons"])
    assert "t1" not in [trait.id for trait in edited.traits]
    for step in edited.path:
        assert {"Avoids trivia", "Loves dragons"} <= {t.text for t in edited.traits_at(step)}
    assert what_if(persona, {}) == persona


def test_supplied_text_is_cut_into_traits():
    assert traits_from_text("- Loves J. R. Smith. Hates gore!\n2) Rates high") == (
        Trait("t1", "Loves J. R. Smith."),
        Trait("t2", "Hates gore!"),
        Trait("t3", "Rates high"),
    )


def test_profile_files_keep_ids_as_text_and_name_a_missing_column(tmp_path):
    good, bad = tmp_path / "good.csv", tmp_path / "bad.csv"
    good.write_text("User ID;Profile\n007;Likes spies, and cars\nNA;Likes maps\n")
    bad.write_text("user,about\n1,x\n")
    assert read_profile_texts(good) == {"007": "Likes spies, and cars", "NA": "Likes maps"}
    with pytest.raises(TraitscopeError, match="needs a column named text"):
        read_profile_texts(bad)
