"""Explaining one decision of any persona on any engine, and estimating what that costs."""

from ...domain import Catalogue, Decision, EngineSpec, Instance, Persona, Question, Workload
from ...engines import Engine, workload
from ...reading import negate
from ..what_if import Redecider
from . import flips, shapley
from .results import Explanation


def explain_decision(
    engine: Engine, persona: Persona, asked: Question | Instance, decision: Decision | None = None
) -> Explanation:
    """Measure how much each trait helped or hurt each candidate in a decision.

    If `asked` is an `Instance`, which has the right answer, this also looks for the smallest edit
    of the profile that fixes each mistake. `decision` is the one to explain, which `engine` must
    have made. By default the engine is asked for it.
    """
    instance = as_instance(asked)
    redecider = Redecider(engine, persona, instance.question)
    decision = decision or engine.decide(persona, instance.question)
    contributions = shapley.contributions(redecider)
    wrong = flips.mistakes(instance, decision)
    opposites = {trait.id: negate(trait.text) for trait in persona.traits}
    found = engine.map(
        lambda item: flips.find_flip(redecider, instance, decision, item, contributions, opposites),
        wrong,
    )
    return Explanation(
        engine=engine.name,
        unit="points" if instance.question.scale else "places",
        exact=shapley.is_exact(len(persona.traits), engine.deterministic),
        contributions=contributions,
        baseline=_baseline(redecider) if engine.deterministic else None,
        mistakes=wrong,
        flips=[flip for flip in found if flip],
        decisions=redecider.decisions,
        invalid=sum(bool(made.invalid) for made in redecider.made.values()),
    )


def _baseline(redecider: Redecider) -> Decision | None:
    """Decide with every trait switched off. There is no answer if a lot would settle it."""
    all_off = dict.fromkeys(trait.id for trait in redecider.persona.traits)
    [[made, *others]] = redecider.in_each_draw([(all_off, "")])
    if any(other.items != made.items for other in others):
        return None
    return Decision(made.items, made.ratings)


def explanation_workload(
    spec: EngineSpec,
    persona: Persona,
    asked: Question | Instance,
    decision: Decision | None,
    catalogue: Catalogue | None = None,
) -> list[Workload]:
    """Count the model calls of `explain_decision`. Without a `decision`, assume the worst one."""
    if not spec.paid:
        return []
    traits = len(persona.traits)
    deterministic = spec.kind.deterministic
    instance = as_instance(asked)
    calls = shapley.sampled_decisions(traits, deterministic)
    if decision is None:
        calls += 1
        wrong = 2 * len(instance.positives)
    else:
        wrong = len(flips.mistakes(instance, decision))
    most = calls + wrong * flips.most_decisions(traits, deterministic)
    purpose = "probe" if persona.path else "decide"
    return [workload(spec, purpose, calls, most, catalogue=catalogue)]


def as_instance(asked: Question | Instance) -> Instance:
    """Wrap a bare question as an instance that has no user and no right answer."""
    return asked if isinstance(asked, Instance) else Instance("", 0, asked, positives=())
