import numpy as np
import pytest
from scipy import stats

from core.experiments.psydybench.norms import TRAITS, norm_table, states
from core.experiments.psydybench.personas.population import seed_population


@pytest.fixture(scope="module")
def large():
    return seed_population(12_000, 1, seed=3)


def clipped_moments(mean, sd, low, high):
    values = stats.norm.ppf(np.linspace(0, 1, 20_001)[1:-1], mean, sd).clip(low, high)
    return values.mean(), values.std()


def test_traits_recover_the_norms_allowing_for_clipping(large):
    for row in norm_table("big_five").itertuples():
        drawn = large.personas[row.trait]
        expected = clipped_moments(row.mean, row.sd, 1, 7)
        assert (drawn.mean(), drawn.std()) == pytest.approx(expected, abs=0.03)
        assert drawn.between(1, 7).all()
    observed = large.personas[list(TRAITS)].corr()
    for row in norm_table("big_five_correlations").itertuples():
        assert observed.at[row.trait_a, row.trait_b] == pytest.approx(row.r, abs=0.03)


def test_baselines_have_the_human_spread_and_follow_the_seeding_weights(large):
    for state in states(extra=True):
        drawn = large.personas[f"baseline_{state.name}"]
        expected = clipped_moments(state.mean, state.between_sd, state.low, state.high)
        assert (drawn.mean(), drawn.std()) == pytest.approx(expected, abs=0.01)
    z = stats.zscore(large.personas[list(TRAITS)])
    for state, rows in norm_table("seeding_betas").groupby("state"):
        fitted = np.linalg.lstsq(z, stats.zscore(large.personas[f"baseline_{state}"]))[0]
        assert fitted == pytest.approx(rows.set_index("trait").loc[list(TRAITS), "beta"], abs=0.03)


def test_demographics_and_indicators_follow_their_tables(large):
    people = large.personas
    assert (people["sex"] == "female").mean() == pytest.approx(0.53, abs=0.015)
    assert people["age"].between(22, 67).all()
    assert people["team_size"].median() == 7
    for row in norm_table("indicators").itertuples():
        drawn = large.days[row.indicator]
        middle = 0.25 if row.kind == "binary" else (row.min + row.max) / 2
        assert drawn.between(row.min, row.max).all()
        assert drawn.mean() == pytest.approx(middle, abs=0.015 * (row.max - row.min))


def test_every_persona_has_a_low_and_a_high_day(population):
    kinds = population.days.groupby("persona_id")["day_type"].agg(set)
    assert all({"low", "high"} <= own for own in kinds)
    assert list(population.days["weekday"][4:7]) == ["Friday", "Monday", "Monday"]


def test_a_pilot_is_the_start_of_the_full_population_and_the_seed_matters(population):
    pilot = seed_population(5, 6)
    assert pilot.personas.equals(population.personas.head(5))
    assert pilot.days.equals(population.days.head(30))
    assert not seed_population(5, 6, seed=1).personas.equals(pilot.personas)


def test_national_trait_shifts_reach_the_baselines():
    means = (
        seed_population(6000, 1, cultures=True).personas.groupby("nation").mean(numeric_only=True)
    )
    gap = means.loc["USA"] - means.loc["Japan"]
    assert gap["extraversion"] == pytest.approx(0.5 * 1.35, abs=0.15)
    # 0.18 × 0.5 + 0.20 × −0.05 + 0.30 × 0.2 + 0.10 × 0.2 between-person SDs.
    assert gap["baseline_work_engagement"] == pytest.approx(0.16 * states()[0].between_sd, abs=0.01)
