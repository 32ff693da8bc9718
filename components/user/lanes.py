"""Draws candidates in linked columns: one for each decision step, or a before and an after."""

from collections.abc import Sequence
from dataclasses import replace

from core.domain import Decision, Instance, Json, Persona, Policy, Step, StepOutput
from core.profiles.mapping.change import change

from ..common import web
from ..common.calls import open_calls
from ..common.text import item_details
from ..shell.choices import current


def answer_step(instance: Instance) -> Step:
    """Return a step that stands for the whole decision, for an agent that has no path."""
    return Step("answer", "Answer", "", instance.question.output)


def answer_of(decision: Decision) -> StepOutput:
    """Return a decision's final answer as the output of `answer_step`."""
    return StepOutput("answer", decision.items, decision.ratings, decision.why)


def path_lanes(
    instance: Instance, persona: Persona, policy: Policy | None, decision: Decision
) -> None:
    """Draw one column of candidates for each step, under the traits attached to it."""
    stages = list(zip(persona.path, decision.steps, strict=False))
    if not stages:
        stages = [(answer_step(instance), answer_of(decision))]
    playing = [item.id for item in instance.question.candidates]
    columns: list[Json] = []
    for number, (step, output) in enumerate(stages, 1):
        last = number == len(stages)
        rows = _rows(step, output, playing, final=last)
        playing = [row["id"] for row in rows if not row["out"]]
        if last:
            for row in rows:
                row |= _truth(instance, row["id"])
        columns.append(
            {
                "title": f"{number}. {step.name}" if persona.path else step.name,
                "hint": step.instruction,
                "traits": _chips(persona, policy, step, output.why) if persona.path else None,
                "rows": rows,
                "why": output.why,
                "calls": decision.calls if last else (),
            }
        )
    # A set has no order. It takes the next step's, so that the lines between them do not cross.
    for at in reversed(range(len(stages) - 1)):
        if stages[at][0].output == "set":
            later = [row["id"] for row in columns[at + 1]["rows"]]
            columns[at]["rows"] = _in_order(columns[at]["rows"], later)
    _draw(instance, columns, "path")


def _in_order(rows: list[Json], ids: list[str]) -> list[Json]:
    places = {item: place for place, item in enumerate(ids)}
    return sorted(rows, key=lambda row: (row["out"], places.get(row["id"], len(ids))))


def change_lanes(
    instance: Instance,
    step: Step,
    outputs: Sequence[StepOutput],
    titles: Sequence[str],
    calls: Sequence[Sequence[str]],
    *,
    key: str,
) -> None:
    """Draw two outputs of one step side by side, and mark the candidates that moved."""
    everything = [item.id for item in instance.question.candidates]
    before = _rows(step, outputs[0], everything, final=True)
    after = _rows(step, outputs[1], [row["id"] for row in before], final=True)
    was = {row["id"]: row for row in before}
    for row in before:
        row |= _truth(instance, row["id"])
    for row in after:
        move = _move(step, was[row["id"]], row)
        if move and _too_small(instance, step, outputs, row["id"]):
            row |= {"tag": "negligible", "tone": ""}
        elif move:
            row |= {"tag": move, "tone": "warn", "moved": True}
    columns = [
        {"title": title, "hint": "", "rows": rows, "why": output.why, "calls": made}
        for title, rows, output, made in zip(titles, (before, after), outputs, calls, strict=True)
    ]
    _draw(instance, columns, key)


def _draw(instance: Instance, columns: list[Json], key: str) -> None:
    real = () if instance.question.output == "number" else instance.positives
    items = {
        item.id: {"title": item.label, "details": item_details(item), "real": item.id in real}
        for item in instance.question.candidates
    }
    shown = web.draw("lanes", {"items": items, "columns": columns}, key=key, reports=["calls"])
    open_calls(shown.calls)


def _rows(step: Step, output: StepOutput, playing: Sequence[str], *, final: bool) -> list[Json]:
    """List the step's candidates in its own order, then those of `playing` that it dropped."""
    if step.output == "number":
        rated = sorted(
            (i for i in playing if i in output.ratings), key=lambda i: -output.ratings[i]
        )
        kept = [{"id": i, "value": f"{output.ratings[i]:.1f}"} for i in rated]
    elif step.output == "order":
        kept = [{"id": i, "value": str(rank)} for rank, i in enumerate(output.items, 1)]
    else:
        members = [i for i in dict.fromkeys([*playing, *output.items]) if i in output.items]
        kept = [{"id": i, "value": "✓"} for i in members]
    inside = {row["id"] for row in kept}
    picked = final and step.output == "set"
    rows: list[Json] = [{**row, "out": False, "picked": picked} for row in kept]
    dropped: list[Json] = [{"id": i, "value": "✕", "out": True} for i in playing if i not in inside]
    return rows + dropped


def _truth(instance: Instance, item: str) -> Json:
    if item in instance.ratings:
        return {"tag": f"true {instance.ratings[item]:g}", "tone": "good"}
    return {"tag": "real", "tone": "good"} if item in instance.positives else {}


def _too_small(instance: Instance, step: Step, outputs: Sequence[StepOutput], item: str) -> bool:
    """Whether the experiments count this rating as unmoved. In an answer, every change counts."""
    if step.output != "number" or step == answer_step(instance):
        return False
    before, after = (replace(o, ratings={item: o.ratings.get(item, 0.0)}) for o in outputs)
    return not change(step, before, after, instance.question.scale)


def _move(step: Step, before: Json, after: Json) -> str:
    """Label how a candidate's row changed, such as "out", "+0.5" or "▲2". Empty if it did not."""
    if before["out"] != after["out"]:
        return "out" if after["out"] else "in"
    if before["value"] == after["value"]:
        return ""
    rise = float(after["value"]) - float(before["value"])
    if step.output == "number":
        return f"{rise:+.1f}".replace("-", "−")
    return f"{'▲' if rise < 0 else '▼'}{abs(rise):.0f}"


def _chips(persona: Persona, policy: Policy | None, step: Step, why: str) -> list[Json]:
    """List a step's traits, strongest first, starting with those that act directly on it.

    A trait that the step's justification mentions is marked `named`, and is always visible.
    """
    reader = current().context().reader
    cells = {c.trait: c for c in policy.attributions if c.step == step.id} if policy else {}
    weights = {trait: (cell.direct, cell.effect) for trait, cell in cells.items()}
    chips = []
    for trait in sorted(
        persona.traits_at(step), key=lambda t: weights.get(t.id, (0, 0)), reverse=True
    ):
        direct = trait.id not in cells or cells[trait.id].direct > 0
        hint = "Acts at this step." if direct else "Its effect is carried from an earlier step."
        subjects = [taste.subject.label for taste in reader.read(trait.text).tastes]
        named = any(words.casefold() in why.casefold() for words in [trait.text, *subjects])
        chips.append(
            {"text": trait.text, "direct": direct, "named": named, "hint": hint if policy else ""}
        )
    return chips
