"""Explaining any persona's answer to any question, on any engine, and what that costs."""

from ...domain import Catalogue, Decision, EngineSpec, Instance, Persona, Question, Workload
from ...engines import Engine, workload
from ...reading import negate
from . import flips, shapley
from .redeciding import Redecider
from .results import Explanation


def explain_decision(
    engine: Engine, persona: Persona, asked: Question | Instance, decision: Decision | None = None
) -> Explanation:
    """What each trait did to each candidate and, given an instance's truth, the flips.

    `decision` is the one to explain, which `engine` must have made; by default it is asked for.
    """
    instance = as_instance(asked)
    again = Redecider(engine, persona, instance.question)
    decision = decision or engine.decide(persona, instance.question)
    contributions = shapley.contributions(again)
    wrong = flips.mistakes(instance, decision)
    opposites = {trait.id: negate(trait.text) for trait in persona.traits}
    found = engine.map(
        lambda item: flips.find_flip(again, instance, decision, item, contributions, opposites),
        wrong,
    )
    return Explanation(
        engine=engine.name,
        unit="points" if instance.question.scale else "places",
        exact=shapley.is_exact(len(persona.traits), engine.deterministic),
        contributions=contributions,
        baseline=_baseline(again) if engine.deterministic else None,
        mistakes=wrong,
        flips=[flip for flip in found if flip],
        decisions=len(again.made),
        invalid=sum(bool(made.invalid) for made in again.made.values()),
    )


def _baseline(again: Redecider) -> Decision:
    [made] = again.decide([(dict.fromkeys(trait.id for trait in again.persona.traits), "")])
    return Decision(made.items, made.ratings)


def explanation_workload(
    spec: EngineSpec,
    persona: Persona,
    asked: Question | Instance,
    decision: Decision | None,
    catalogue: Catalogue | None = None,
) -> list[Workload]:
    """The model calls that `explain_decision` would make. With no `decision`, at its worst."""
    if not spec.paid:
        return []
    traits, deterministic = len(persona.traits), spec.kind.deterministic
    instance = as_instance(asked)
    calls = shapley.sampled_decisions(traits, deterministic) + (decision is None)
    wrong = len(flips.mistakes(instance, decision)) if decision else 2 * len(instance.positives)
    most = calls + wrong * flips.most_decisions(traits, deterministic)
    purpose = "probe" if persona.path else "decide"
    return [workload(spec, purpose, calls, most, catalogue=catalogue)]


def as_instance(asked: Question | Instance) -> Instance:
    """A bare question is an instance of nobody's, with no truth."""
    return asked if isinstance(asked, Instance) else Instance("", 0, asked, positives=())
