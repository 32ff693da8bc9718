"""A named method's prompts, filled in for one user without calling a model."""

from collections.abc import Callable
from dataclasses import replace
from typing import cast

from ...domain import Memory, Persona, RawTrait, Trait
from ...engines import BrowsingEngine, Engine, first_prompt
from ...tasks import FAMILY, usual_task
from ..decision_path import template_path
from ..methods import METHODS
from ..profiler import Profiler
from .method import NamedMethod, located
from .profiler import Variant

_STAND_IN = "(a trait that the model wrote)"


def filled_in(
    profiler: Profiler, method: NamedMethod, prompt: str, user: str, task: str
) -> tuple[str, str]:
    """The system and user messages. A stand-in takes the place of a model's earlier answers."""
    variant = Variant(profiler, method)
    window, context = variant.window(user), variant._context(task)
    question, limit = context.example.question, variant.settings.max_traits
    evidence = (window[-1].item.id,)
    trait, raw = Trait("t1", _STAND_IN), RawTrait("r1.1", _STAND_IN, evidence=evidence)
    guidance = METHODS[method.based_on].guidance
    path = (method.paths.get(task) or template_path(task)) if guidance else ()
    persona = Persona(() if method.based_on == "none" else (trait,), path)
    if guidance == "policy":
        persona = replace(persona, attached={path[0].id: (trait.id,)})
    family = replace(
        variant._context(usual_task(variant.dataset)), task="family", description=FAMILY
    )
    work: dict[str, Callable[[Engine], object]] = {
        "extract": lambda e: e.extract(window, number=1, seed=variant._seed(user)),
        "consolidate": lambda e: e.consolidate([raw], window, family, limit=limit),
        "plan": lambda e: e.plan_path(context),
        "perturb": lambda e: e.perturb(trait),
        "decide": lambda e: e.decide(persona, question),
        "recagent": lambda e: e.fill_form("recagent", window, seed=0),
        "agent4rec": lambda e: e.fill_form("agent4rec", window, seed=0),
        "browse": lambda e: cast(BrowsingEngine, e).browse(
            persona, question.candidates[:5], Memory(), key=""
        ),
    }
    with located(method.text, prompt):
        return first_prompt(profiler.dataset, method.wording, work[prompt])
