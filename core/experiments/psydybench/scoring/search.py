"""Choosing among rating prompts on half the personas, and reporting on the other half."""

import numpy as np
import pandas as pd

from ....stats.bootstrap import Bootstrapped, estimate
from ....stats.panel import Association, Panel, average
from ..norms import states
from ..results import PromptScore, PromptSearch
from .measures import Measures

_NEAR_END = 0.05


def objective(ratings: pd.DataFrame) -> pd.Series:
    """Compute the paper's objective for prompt search, from 0 to 1, for each persona.

    It is 0.5 A + 0.2 R + 0.1 P + 0.2 C. A is how near the daily SD is to the human one, R the range
    used, P the share of ratings clear of the scale's ends, and C how near the correlations between
    states are to 0.10–0.40. It is NaN with fewer than two rated days.
    """
    panel = Panel(ratings.drop_duplicates(["persona_id", "day"]), resamples=0)
    measures = Measures(panel, states(), corrected=False)
    values = measures.values
    width = measures.norm("width")
    target = measures.norm("within_sd")
    accuracy = np.exp(-(((measures.spread.own_sd(ddof=0) - target) / target) ** 2))
    span = np.fmax.reduceat(values, panel.starts) - np.fmin.reduceat(values, panel.starts)
    to_end = np.minimum(values - measures.norm("low"), measures.norm("high") - values)
    at_ends = panel.by_persona(to_end <= _NEAR_END * width + 1e-9)
    clear = 1 - at_ends / np.maximum(measures.spread.days, 1)
    pairs = measures.pairs[measures.pairs["is_guess"] == 0]
    sides = panel.values(pairs["state_a"]), panel.values(pairs["state_b"])
    r = np.abs(Association(panel, *sides).each_persona)
    fit = np.where((r >= 0.1) & (r <= 0.4), 1, np.maximum(0, 1 - np.abs(r - 0.25) / 0.25))
    total = (
        0.5 * average(accuracy)
        + 0.2 * average(np.minimum(1, span / (width / 2)))
        + 0.1 * average(clear)
        + 0.2 * np.nan_to_num(average(fit), nan=0.5)
    )
    return pd.Series(total, index=panel.ids)


def best_prompt(tuning: dict[str, pd.DataFrame]) -> str:
    """Name the prompt with the highest mean objective. The first one wins a tie.

    A persona that a prompt fails to rate counts as 0, so failing is never a way to win.
    """
    return max(tuning, key=lambda prompt: objective(tuning[prompt]).fillna(0).mean())


def score_search(
    engine: str, tuning: dict[str, pd.DataFrame], held_out: dict[str, pd.DataFrame]
) -> PromptSearch:
    """Report each prompt's objective on the tuning personas, and the winner's held-out gain."""
    start = next(iter(tuning))
    winner = best_prompt(tuning)
    scores = {prompt: objective(frame).fillna(0) for prompt, frame in held_out.items()}
    return PromptSearch(
        engine=engine,
        start=start,
        winner=winner,
        tuning_personas=int(tuning[start]["persona_id"].nunique()),
        held_out_personas=len(scores.get(start, ())),
        prompts=[
            PromptScore(
                prompt=prompt,
                tuning=_mean(objective(frame).fillna(0)),
                held_out=_mean(scores[prompt]) if prompt in scores else None,
            )
            for prompt, frame in tuning.items()
        ],
        gain=_mean(scores[winner] - scores[start]) if winner in scores else None,
    )


def _mean(scores: pd.Series) -> Bootstrapped:
    panel = Panel(pd.DataFrame({"persona_id": scores.index, "day": 0, "score": scores.to_numpy()}))
    return estimate(panel.mean(panel.values(["score"]))[:, 0])
