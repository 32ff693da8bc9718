"""Stage 3's two small judgements: a task's decision path, and a trait's counterfactual."""

from math import ceil
from typing import Any, cast

from ...domain import Output, Step, Trait
from ...llm.schemas import listing, one_of, record, sentence
from ..protocol import TaskContext, Variant
from .prompts import Asker
from .quoting import TRAIT_LENGTH, clip, instance_facts, quote
from .shapes import part, read_list, read_name, read_text

_PLAN_TOKENS = 700
_MOST_LEADING = 4
_NAME_LENGTH = 48
_VARIANT_LENGTH = 300  # a variant's limit is a multiple of this, so that traits share a schema


def plan_path(asker: Asker, context: TaskContext) -> tuple[Step, ...]:
    """Ask the model for a task's decision path.

    The model words the last step too, but that step's form of output is fixed by the task.
    """
    final = context.example.question.output
    outputs = ["number"] if final == "number" else ["set", "order"]
    words = {
        "name": sentence(_NAME_LENGTH),
        "instruction": sentence(asker.fit(240, _PLAN_TOKENS, 80)),
    }

    def step(number: int, entry: Any, output: Output) -> Step:
        name = clip(read_text(entry, "name"), _NAME_LENGTH)
        return Step(f"step_{number}", name, read_text(entry, "instruction"), output)

    def read(data: Any) -> tuple[Step, ...]:
        leading = read_list(data, "steps")
        if len(leading) > _MOST_LEADING:
            raise ValueError(f'"steps" lists more than {_MOST_LEADING}')
        steps = [
            step(n, entry, cast(Output, read_name(part(entry, "output"), outputs, "output")))
            for n, entry in enumerate(leading, 1)
        ]
        return (*steps, step(len(steps) + 1, part(data, "last_step"), final))

    most = asker.fit(_MOST_LEADING, _PLAN_TOKENS, least=2)
    schema = record(
        steps=listing(record(**words, output=one_of(outputs)), 2, most), last_step=record(**words)
    )
    values = {
        "task": context.description,
        "instance": instance_facts(context.example),
        "outputs": outputs,
    }
    return asker.ask("plan", values, schema, read, tokens=_PLAN_TOKENS).value


def perturb(asker: Asker, trait: Trait) -> Variant:
    """Ask the model for a minimally negated or weakened version of a trait."""
    text = clip(trait.text, TRAIT_LENGTH)

    def read(data: Any) -> str:
        variant = read_text(data, "variant", TRAIT_LENGTH)
        if variant.casefold().strip(' ."') == text.casefold().strip(' ."'):
            raise ValueError("the variant is the same as the trait")
        return variant

    schema = record(variant=sentence(len(text) + 60))
    shared = record(variant=sentence(_VARIANT_LENGTH * ceil((len(text) + 60) / _VARIANT_LENGTH)))
    answer = asker.ask(
        "perturb", {"trait": quote(text)}, schema, read, tokens=100 + len(text), sent_schema=shared
    )
    return Variant(answer.value, answer.calls)
