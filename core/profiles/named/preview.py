"""A named method's prompts, filled in for one user without calling a model."""

from collections.abc import Callable
from dataclasses import replace
from typing import cast

from ...domain import Memory, Persona, RawTrait, Trait
from ...engines import BrowsingEngine, Engine, first_prompt
from ..decision_path import template_path
from ..methods import NamedMethod, named_method
from ..profiler import Profiler
from .method import located

_STAND_IN = "(a trait that the model wrote)"


def filled_in(
    profiler: Profiler, method: NamedMethod, prompt: str, user: str, task: str
) -> tuple[str, str]:
    """Fill in one of a method's prompts, and return its system message and its user message.

    A stand-in trait takes the place of a model's earlier answers.
    """
    resolved = named_method(method)
    builder = profiler.for_method(resolved)
    window = builder.window(user)
    context = builder.task_context(task)
    question = context.example.question
    limit = builder.settings.max_traits
    evidence = (window[-1].item.id,)
    trait = Trait("t1", _STAND_IN)
    raw = RawTrait("r1.1", _STAND_IN, evidence=evidence)
    persona = Persona(() if resolved.source == "none" else (trait,))
    if resolved.guidance:
        persona = replace(persona, path=method.paths.get(task) or template_path(task))
    if resolved.guidance == "policy":
        persona = replace(persona, attached={persona.path[0].id: (trait.id,)})
    family = builder.family_context()
    work: dict[str, Callable[[Engine], object]] = {
        "extract": lambda e: e.extract(window, number=1, seed=builder.seed(user)),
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
