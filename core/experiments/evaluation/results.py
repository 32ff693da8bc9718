"""How one user's instances and decisions are stored, and read back.

A unit has `instances`, and `plays`: one method's answers on one task with one profile. An answer
is a list of candidate numbers (from 0) or of ratings in candidate order. A model's steps, reasons
and calls are in the play's `details`; the embedded engine's can be had again by asking it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ...datasets import Dataset
from ...domain import (
    FIELDS,
    Decision,
    Instance,
    Item,
    Json,
    Question,
    Scale,
    TraitscopeError,
    from_json,
    to_json,
)
from ...profiles import Agent
from ...tasks import Setting, fault

FORMAT = 1


@dataclass(frozen=True, slots=True)
class Record:
    """One decision of a run. `profile` and `policy` are ids, and `condition` is a study's."""

    method: str
    engine: str
    instance: Instance
    decision: Decision
    condition: str = ""
    profile: str = ""
    policy: str = ""

    @property
    def setting(self) -> Setting:
        question = self.instance.question
        if question.output == "number":
            return Setting("rating")
        return Setting(question.task, question.picks or 1, len(question.candidates))


def pack_instance(instance: Instance, condition: str) -> Json:
    question = instance.question
    shown = [to_json(item) for item in question.candidates]
    packed: Json = {
        "condition": condition,
        "task": question.task,
        "run": instance.run,
        "key": question.key,
        "candidates": [item.id for item in question.candidates],
        "fields": [name for name in FIELDS if any(name in item for item in shown)],
        "positives": list(instance.positives),
    }
    if scale := question.scale:
        packed |= {"ratings": instance.ratings, "scale": [scale.low, scale.high, scale.step]}
    return packed


def pack_play(
    engine: str, method: str, agent: Agent | None, decided: Sequence[tuple[int, Instance, Decision]]
) -> Json:
    """`decided` gives each instance's number in the unit, the instance and the decision."""
    play: Json = {"engine": engine, "method": method, "answers": {}}
    if agent:
        play["profile"] = agent.profile.id
    if agent and agent.policy:
        play["policy"] = agent.policy.id
    for number, instance, decision in decided:
        ids = [item.id for item in instance.question.candidates]
        reason = fault(instance, decision)
        answer: Sequence[float] = []
        if not reason and instance.question.output == "number":
            answer = [decision.ratings[item] for item in ids]
        elif not reason:
            answer = [ids.index(item) for item in decision.items]
        play["answers"][str(number)] = answer
        if reason or decision.calls:
            rest = replace(decision, items=(), ratings={}, invalid=reason)
            play.setdefault("details", {})[str(number)] = to_json(rest)
    return play


def records(unit: Json, dataset: Dataset | None = None) -> Iterator[Record]:
    """Every decision in a unit of an evaluation or a study.

    With the dataset, candidates have the fields that the agent saw; without, only their ids.
    """
    if unit.get("format", FORMAT) > FORMAT:
        raise TraitscopeError("This run was made by a newer Traitscope. Upgrade to read it.")
    packed = unit.get("instances", [])
    items = dataset.items(i for p in packed for i in p["candidates"]) if dataset else {}
    instances = [_instance(unit["user"], one, items) for one in packed]
    for play in unit.get("plays", []):
        details = play.get("details", {})
        for number, answer in play["answers"].items():
            instance = instances[int(number)]
            yield Record(
                play["method"],
                play["engine"],
                instance,
                _decision(instance.question, answer, details.get(number)),
                packed[int(number)]["condition"],
                play.get("profile", ""),
                play.get("policy", ""),
            )


def _instance(user: str, packed: Json, items: dict[str, Item]) -> Instance:
    question = Question(
        task=packed["task"],
        candidates=tuple(
            items[item].showing(packed["fields"]) if item in items else Item(item)
            for item in packed["candidates"]
        ),
        key=packed["key"],
        picks=len(packed["positives"]) if packed["task"] == "discrimination" else 0,
        scale=Scale(*packed["scale"]) if "scale" in packed else None,
    )
    truth = tuple(packed["positives"])
    return Instance(user, packed["run"], question, truth, packed.get("ratings", {}))


def _decision(question: Question, answer: list, details: Json | None) -> Decision:
    candidates = question.candidates
    if question.output == "number":
        ratings = {item.id: rating for item, rating in zip(candidates, answer, strict=False)}
        decision = Decision(ratings=ratings)
    else:
        decision = Decision(items=tuple(candidates[number].id for number in answer))
    if details is None:
        return decision
    return replace(from_json(Decision, details), items=decision.items, ratings=decision.ratings)
