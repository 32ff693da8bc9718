"""The plain answer to "does it work?": one agent beside guessing and a tuned recommender."""

from functools import partial

from ...charts.sections import Chart, Lead, Part, Section
from ...domain import EngineSpec
from ...domain.wording import count, how_large
from ...recommenders.references import REFERENCES
from ...runs.scoring.figures import scores_figure
from ...runs.scoring.results import Score
from ...runs.scoring.verdict import find_pair, headline_metric, ranked
from ...runs.scoring.wording import claim, claim_again, entrant_name
from ...tasks import FAIR, chance_level
from .one_test import EvaluationResults, OneTest, tests_of

_CAPTION = (
    "What people really chose next is hidden among what others chose at the time, so that only "
    "knowing the person helps. A dot is the mean over users, and its line the 95% interval. "
    "The dotted line is what guessing gets."
)
_NOT_FOR = (
    "It does not forecast sales, clicks or any other absolute number. It is often wrong about one "
    "person, so trust it only for groups. It does not replace a live test."
)
_NOT_AN_LLM = "These scores are the embedded statistical engine's, and say nothing about any LLM."


def can_answer(results: EvaluationResults) -> bool:
    """Whether the run has an agent's score in the fair test, on a task where one can guess."""
    test = tests_of(results).get(FAIR)
    return bool(test and _agent(test))


def answer_parts(results: EvaluationResults) -> list[Part]:
    """Lay out the answer, its one picture, and what the agents are not good for."""
    test = tests_of(results)[FAIR]
    agent = _agent(test)
    assert agent
    yardsticks = [row for row in test.rows if row.method == "tuned"]
    figure = partial(scores_figure, [agent, *yardsticks], [agent.metric], test.summary.ndcg)
    who = f"That rests on {count(agent.users, 'user')}."
    said = (_against_guessing(test, agent), _against_tuned(test, agent), who)
    lead = Lead(" ".join(filter(None, said)))
    limits = [_NOT_FOR, _NOT_AN_LLM] if agent.engine.startswith(EngineSpec().name) else [_NOT_FOR]
    return [
        Section("Does it work?", [lead, Chart("answer", figure, _CAPTION)]),
        Section("What it is not good for", limits),
    ]


def _agent(test: OneTest) -> Score | None:
    """APG4RecSim's score, or else the best method's."""
    metric = headline_metric(test.rows)
    rows = ranked(test.rows, metric)
    agents = [row for row in rows if row.method not in REFERENCES and row.users > 1]
    if not agents or chance_level(metric, test.summary.ndcg) is None:
        return None
    return next((row for row in agents if row.method == "apg"), agents[0])


def _against_guessing(test: OneTest, agent: Score) -> str:
    level = chance_level(agent.metric, test.summary.ndcg) or 0.0
    beats = agent.low is not None and agent.low > level
    answer = "This run does not show that it does"
    if beats:
        answer = f"Yes, it beats guessing by a {how_large(agent.mean - level, level)} gap"
    return (
        f"{answer}: {entrant_name(agent, test.several)} {claim(agent)}, where guessing "
        f"{claim_again(agent.metric, level)}."
    )


def _against_tuned(test: OneTest, agent: Score) -> str:
    rows = (row for row in test.rows if (row.method, row.metric) == ("tuned", agent.metric))
    tuned = next(rows, None)
    pair = tuned and find_pair(test.summary.pairs, agent, tuned)
    if not (tuned and pair):
        return ""
    if not pair.real:
        return "It can't be told apart from a tuned recommender."
    verdict = "better" if tuned.mean > agent.mean else "worse"
    return f"A tuned recommender does {verdict}, by a {how_large(pair.gap, tuned.mean)} gap."
