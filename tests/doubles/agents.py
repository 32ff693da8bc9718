"""Cheap engines with a known habit, for checking that the instruments detect it."""

from core.domain import Decision, StepOutput, derive_seed
from core.experiments.evaluation.job import EvaluationJob
from core.experiments.evaluation.spec import EvaluationSpec
from core.experiments.studies.job import StudyJob
from core.runs.context import RunContext
from core.runs.executor import run_in_memory


class Agent:
    """Builds empty profiles, and chooses by `appeal`: by default at random, fair to positions."""

    name = identity = "double"
    deterministic = True

    def __init__(self, dataset):
        self.dataset = dataset

    def map(self, work, inputs):
        return [work(value) for value in inputs]

    def extract(self, window, *, number, seed):
        return ()

    def appeal(self, item, place, question):
        # The order is part of the seed, so that answers vary with it as an LLM's do.
        return derive_seed(item.id, [other.id for other in question.candidates]) / 2**60

    def scores(self, persona, question):
        return {i.id: self.appeal(i, n, question) for n, i in enumerate(question.candidates)}

    def decide(self, persona, question, *, repeat=""):
        scores = self.scores(persona, question)
        if question.task == "rating":
            ratings = {item: question.scale.snap(1 + 4 * value) for item, value in scores.items()}
            steps = [StepOutput(step.id, ratings=ratings) for step in persona.path]
            return Decision(ratings=ratings, steps=tuple(steps))
        items = tuple(sorted(scores, key=scores.get, reverse=True))[: question.picks or None]
        return Decision(items, steps=tuple(StepOutput(step.id, items) for step in persona.path))


class FavoursEarly(Agent):
    def appeal(self, item, place, question):
        return super().appeal(item, place, question) - 0.04 * place


class FavoursEnds(Agent):
    def appeal(self, item, place, question):
        return super().appeal(item, place, question) + 0.1 * abs(place - 4.5)


class FollowsPopularity(Agent):
    def appeal(self, item, place, question):
        [known] = self.dataset.items([item.id]).values()
        return super().appeal(item, place, question) + known.popularity


class Garbles(Agent):
    """About a third of its replies are unusable."""

    def decide(self, persona, question, *, repeat=""):
        if derive_seed(question.key) % 3 == 0:
            return Decision(invalid="garbled")
        return super().decide(persona, question)


def job_for(spec, dataset, agent=Agent, context=None):
    engine = agent(dataset)
    context = context or RunContext(dataset, shared=lambda *_: engine)
    return (EvaluationJob if isinstance(spec, EvaluationSpec) else StudyJob)(spec, context)


def carry_out(job):
    """The job's summary and units."""
    units, summary = run_in_memory(job)
    return summary, units


def row(rows, **wanted):
    """The one row, typed or as JSON, that has these values."""
    [found] = (r for r in rows if wanted.items() <= dict(r).items())
    return found
