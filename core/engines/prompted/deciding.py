"""The agent: it plays a persona, and gives each step's output with a short justification."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ...domain import (
    Decision,
    InvalidReply,
    Item,
    Json,
    Output,
    Persona,
    Question,
    Scale,
    StepOutput,
    Trait,
)
from ...llm.schemas import listing, one_of, record, sentence
from ...tasks import TASKS
from ...tasks.protocol import SIZE
from .prompts import Asker
from .quoting import (
    NAME_LENGTH,
    TRAIT_LENGTH,
    clip,
    item_lines,
    padded_ids,
    quote,
    scale_words,
    short_ids,
)
from .shapes import part, read_mapping, read_names

# A prompt's `task` variable names the paper's task that has this form of answer.
_WORDING = {"set": "discrimination", "order": "ranking", "number": "rating"}
_UNRATED_SCALE = Scale(1, 5)  # for a step that scores candidates in a task without ratings
_LISTED_RATINGS = 21
WHY_LENGTH = 300
_SHORT_ID = re.compile(r"\bc\d+\b")


@dataclass(frozen=True, slots=True)
class Shape:
    """What one step must give: at least `least` ids, or with `exact` just that many."""

    output: Output
    least: int
    exact: bool


def decide(asker: Asker, persona: Persona, question: Question, repeat: str) -> Decision:
    """Ask the model to answer a question as the persona, following its decision path."""
    items = short_ids("c", question.candidates)
    scale = question.scale or _UNRATED_SCALE
    shapes = _shapes(persona, question)
    steps = short_ids("step_", shapes) if persona.path else {}
    tokens = len(shapes) * (150 + 12 * len(items))
    why = sentence(asker.fit(WHY_LENGTH, tokens, least=24))

    # Stored replies may rate ids that were not shown: their schema listed a fixed number.
    possible = padded_ids("c", len(items), SIZE)

    def read(data: Any) -> list[StepOutput]:
        if not steps:
            return [_read_step(data, shapes[0], items, scale, possible)]
        outputs = []
        for name, shape in steps.items():
            entry = part(data, name)
            try:
                outputs.append(_read_step(entry, shape, items, scale, possible))
            except ValueError as error:
                raise ValueError(f'in "{name}", {error}') from None
        return outputs

    parts = [_step_schema(shape, items, why) for shape in shapes]
    schema = record(**short_ids("step_", parts)) if steps else parts[0]
    if any(shape.output == "number" for shape in shapes):
        rating = rating_schema(scale)
        schema |= {"$defs": {"ratings": record(**dict.fromkeys(items, rating))}}
    values = {
        "task": _WORDING[question.output],
        "description": TASKS[question.task].description if question.task in TASKS else "",
        "candidates": item_lines(items),
        "scale": scale_words(scale),
        "answer": shapes[-1],
        **persona_values(persona, steps),
    }
    try:
        # The question's key holds the run's number, so two runs never share an answer.
        again = f"{repeat} on {question.key}" if repeat else question.key
        answer = asker.ask("decide", values, schema, read, tokens=tokens, repeat=again)
    except InvalidReply as error:
        return Decision(invalid=error.reason, calls=error.calls)
    *leading, last = answer.value
    last = replace(last, ratings={item: scale.snap(r) for item, r in last.ratings.items()})
    taken = zip(persona.path, [*leading, last], strict=False)
    outputs = tuple(replace(output, step=step.id) for step, output in taken)
    return Decision(last.items, last.ratings, outputs, last.why, calls=answer.calls)


def _shapes(persona: Persona, question: Question) -> list[Shape]:
    """Work out the shape of each step's output. The last one is the answer's."""
    count = len(question.candidates)
    picks = question.picks if question.output == "set" else 0
    shapes = []
    narrowed = False
    for step in persona.path[:-1]:
        narrowed = narrowed or step.output == "set"
        whole = step.output == "number" or not (narrowed or picks)
        shapes.append(Shape(step.output, count if whole else max(picks, 1), whole))
    return [*shapes, Shape(question.output, picks or count, True)]


def persona_values(persona: Persona, shapes: Mapping[str, Shape]) -> Json:
    """Return the persona's values for a prompt, with all its text quoted as data."""

    def quoted(traits: Iterable[Trait]) -> dict[str, str]:
        return {clip(t.id, NAME_LENGTH): quote(clip(t.text, TRAIT_LENGTH)) for t in traits}

    background = persona.background
    steps = [
        {
            "key": key,
            "shape": shape,
            "name": clip(step.name, NAME_LENGTH),
            "instruction": clip(step.instruction, TRAIT_LENGTH),
            "traits": list(quoted(persona.traits_at(step))),
        }
        for step, (key, shape) in zip(persona.path, shapes.items(), strict=True)
    ]
    return {
        "traits": quoted(trait for trait in persona.traits if trait not in background),
        "background": quoted(background),
        "steps": steps,
        "mapped": bool(steps) and persona.attached is not None,
    }


def _step_schema(shape: Shape, items: Mapping[str, Item], why: Json) -> Json:
    if shape.output == "number":
        return record(why=why, ratings={"$ref": "#/$defs/ratings"})
    most = shape.least if shape.exact else len(items)
    return record(why=why, items=listing(one_of(items), shape.least, most))


def rating_schema(scale: Scale) -> Json:
    """Return a rating's schema. A short scale is an enum, which more servers enforce."""
    count = round((scale.high - scale.low) / scale.step) + 1 if scale.step else 0
    if not 0 < count <= _LISTED_RATINGS:
        return {"type": "number", "minimum": scale.low, "maximum": scale.high}
    values = (float(scale.snap(scale.low + n * scale.step)) for n in range(count))
    return {"type": "number", "enum": [int(v) if v.is_integer() else v for v in values]}


def _read_step(
    data: Any, shape: Shape, items: Mapping[str, Item], scale: Scale, possible: Collection[str]
) -> StepOutput:
    if shape.output == "number":
        given = read_mapping(data, "ratings", items, spare=possible)
        ratings = {items[name].id: read_rating(name, r, scale) for name, r in given.items()}
        return StepOutput("", ratings=ratings, why=read_why(data, items))
    names = read_names(data, "items", items, least=0)
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise ValueError(f'"items" repeats {repeated}')
    if shape.exact and len(names) != shape.least:
        if shape.least == len(items):
            raise ValueError(f'"items" leaves out {", ".join(n for n in items if n not in names)}')
        raise ValueError(f'"items" lists {len(names)} ids instead of {shape.least}')
    return StepOutput("", tuple(items[name].id for name in names), why=read_why(data, items))


def read_rating(name: str, value: Any, scale: Scale) -> float:
    """Read the rating of `name` as a number. Raises `ValueError` unless it is on the scale."""
    try:
        rating = float(str(value))
    except ValueError:
        raise ValueError(f"the rating of {name} is not a number") from None
    if not scale.low <= rating <= scale.high:
        raise ValueError(f"the rating of {name} is not between {scale.low:g} and {scale.high:g}")
    return rating


def read_why(data: Json, items: Mapping[str, Item], key: str = "why") -> str:
    """Read a justification, replacing short ids such as `c3` with the items' names."""
    why = data.get(key)
    if not isinstance(why, str):
        return ""
    labels = {name: clip(item.label, 60) for name, item in items.items()}
    return _SHORT_ID.sub(lambda found: labels.get(found[0], found[0]), clip(why, 2 * WHY_LENGTH))
