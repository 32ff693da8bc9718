"""What an evaluation stores: a unit for each user, and a summary of them all."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import not_
from typing import Annotated, TypeVar

from pydantic import Field, PlainSerializer, field_validator

from ...datasets import Dataset
from ...domain import (
    FIELDS,
    Decision,
    Instance,
    Item,
    Json,
    Question,
    Result,
    Scale,
    Step,
    TraitscopeError,
    to_json,
)
from ...profiles import Agent
from ...tasks import NdcgForm, Setting, fault, task_named
from ..cohort import Tested

FORMAT = 1

T = TypeVar("T")
# A field that is left out of the stored JSON when it is empty.
UnlessEmpty = Annotated[T, Field(exclude_if=not_)]
_CompactDecision = Annotated[Decision, PlainSerializer(lambda decision: to_json(decision))]


class Entrant(Result):
    """A method on an engine."""

    engine: str
    method: str

    @property
    def who(self) -> tuple[str, str]:
        """The engine and the method, as a key."""
        return self.engine, self.method


class StoredInstance(Result):
    """An instance with its candidates as ids. `fields` are those that the agent saw of them."""

    condition: str
    task: str
    run: int
    key: str
    candidates: list[str]
    fields: list[str]
    positives: list[str]
    ratings: UnlessEmpty[dict[str, int | float]] = Field(default_factory=dict)
    scale: UnlessEmpty[tuple[int | float, int | float, int | float] | None] = None

    @classmethod
    def of(cls, instance: Instance, condition: str) -> "StoredInstance":
        """Convert an instance for storing."""
        question = instance.question
        scale = question.scale
        return cls(
            condition=condition,
            task=question.task,
            run=instance.run,
            key=question.key,
            candidates=[item.id for item in question.candidates],
            fields=[name for name in FIELDS if _is_shown(name, question.candidates)],
            positives=list(instance.positives),
            ratings=instance.ratings if scale else {},
            scale=(scale.low, scale.high, scale.step) if scale else None,
        )

    def restored(self, user: str, items: Mapping[str, Item]) -> Instance:
        """Rebuild the instance. A candidate that is not in `items` has only its id."""
        question = Question(
            task=self.task,
            candidates=tuple(
                items[item].showing(self.fields) if item in items else Item(item)
                for item in self.candidates
            ),
            key=self.key,
            picks=len(self.positives) if task_named(self.task).output == "set" else 0,
            scale=Scale(*self.scale) if self.scale else None,
        )
        return Instance(user, self.run, question, tuple(self.positives), self.ratings)


def _is_shown(field: str, items: Sequence[Item]) -> bool:
    return any(getattr(item, field) not in (None, "", ()) for item in items)


class Play(Entrant):
    """One method's answers on one task with one profile, by the instance's number in the unit.

    An answer lists candidate numbers (from 0), or ratings in candidate order. It is empty if the
    reply was unusable. A model's steps, reasons and calls are in `details`. The embedded engine's
    are not stored, since it can be asked again. `path` is stored only if no policy holds it.
    """

    answers: dict[int, list[int | float]]
    profile: UnlessEmpty[str] = ""
    policy: UnlessEmpty[str] = ""
    path: UnlessEmpty[tuple[Step, ...]] = ()
    details: UnlessEmpty[dict[int, _CompactDecision]] = Field(default_factory=dict)

    @classmethod
    def of(
        cls,
        engine: str,
        method: str,
        agent: Agent | None,
        instances: Mapping[int, Instance],
        decisions: Sequence[Decision],
    ) -> "Play":
        """Convert an agent's decisions on some instances for storing."""
        answers: dict[int, list[float]] = {}
        details = {}
        for (number, instance), decision in zip(instances.items(), decisions, strict=True):
            ids = [item.id for item in instance.question.candidates]
            if reason := fault(instance, decision):
                answers[number] = []
            elif instance.question.output == "number":
                answers[number] = [decision.ratings[item] for item in ids]
            else:
                answers[number] = [ids.index(item) for item in decision.items]
            if reason or decision.calls:
                details[number] = replace(decision, items=(), ratings={}, invalid=reason)
        return cls(
            engine=engine,
            method=method,
            answers=answers,
            profile=agent.profile.id if agent else "",
            policy=agent.policy.id if agent and agent.policy else "",
            path=agent.persona.path if agent and not agent.policy else (),
            details=details,
        )

    def decision(self, number: int, question: Question) -> Decision:
        """Rebuild the decision on the instance with this number."""
        rest = self.details.get(number)
        made: Callable[..., Decision] = partial(replace, rest) if rest else Decision
        answer = self.answers[number]
        candidates = question.candidates
        if question.output == "number":
            rated = zip(candidates, answer, strict=False)
            return made(ratings={item.id: rating for item, rating in rated})
        return made(items=tuple(candidates[int(place)].id for place in answer))


class UserUnit(Result):
    """The base of the units of evaluations and studies: a user, and the format's version."""

    format: int = FORMAT
    user: str

    @field_validator("format")
    @classmethod
    def _readable(cls, given: int) -> int:
        if given > FORMAT:
            raise TraitscopeError("This run was made by a newer Traitscope. Upgrade to read it.")
        return given


class EvaluationUnit(UserUnit):
    """One user's instances, and every method's answers to them.

    `skipped` says why a setting or a method lacks the user. `unusable` counts the unusable replies
    behind each profile and policy, by its id.
    """

    profiles: list[str] = Field(default_factory=list)
    policies: list[str] = Field(default_factory=list)
    calls: list[str] = Field(default_factory=list)
    instances: list[StoredInstance] = Field(default_factory=list)
    plays: list[Play] = Field(default_factory=list)
    skipped: dict[str, str] = Field(default_factory=dict)
    unusable: dict[str, int] = Field(default_factory=dict)


@dataclass(frozen=True, slots=True, kw_only=True)
class DecisionRecord:
    """One decision of a run. `profile` and `policy` are ids, and `condition` is a study's."""

    method: str
    engine: str
    instance: Instance
    decision: Decision
    condition: str
    profile: str
    policy: str
    path: tuple[Step, ...] = ()

    @property
    def setting(self) -> Setting:
        """The task, the number of picks and the number of candidates that it was asked with."""
        question = self.instance.question
        if question.output == "number":
            return Setting(question.task)
        return Setting(question.task, question.picks or 1, len(question.candidates))


def records(
    unit: EvaluationUnit | Json, dataset: Dataset | None = None
) -> Iterator[DecisionRecord]:
    """Yield every decision in a unit, which may be a model or stored JSON. Other units have none.

    Given the dataset, candidates have the fields that the agent saw. Otherwise they have only ids.
    """
    if isinstance(unit, dict) and "plays" not in unit:
        return
    unit = EvaluationUnit.model_validate(unit)
    items = dataset.items(i for one in unit.instances for i in one.candidates) if dataset else {}
    instances = [one.restored(unit.user, items) for one in unit.instances]
    for play in unit.plays:
        for number in play.answers:
            yield DecisionRecord(
                method=play.method,
                engine=play.engine,
                instance=instances[number],
                decision=play.decision(number, instances[number].question),
                condition=unit.instances[number].condition,
                profile=play.profile,
                policy=play.policy,
                path=play.path,
            )


class Score(Entrant):
    """A method's mean over users on one metric, with its 95% interval if it has one.

    `invalid` counts the unusable replies among the `answers`. They score as the worst answer in
    `mean`, and are left out of `valid_mean`.
    """

    condition: UnlessEmpty[str] = ""
    metric: str
    mean: float
    low: float | None
    high: float | None
    users: int
    invalid: int = 0
    answers: int = 0
    valid_mean: float | None = None

    @property
    def reach(self) -> tuple[float, float]:
        """How far the interval goes below the mean, and above it."""
        if self.low is None or self.high is None:
            return 0.0, 0.0
        return self.mean - self.low, self.high - self.mean


class Gap(Result):
    """A tested difference, with its 95% interval and Holm-adjusted `p`.

    It is `real` if it is significant. If not, `needed` is how many users would show a difference of
    this size.
    """

    gap: float
    low: float
    high: float
    users: int
    p: float
    real: bool
    needed: int | None


class _Pair(Entrant):
    other_engine: str
    other: str
    condition: UnlessEmpty[str] = ""
    metric: str


class PairedTest(Gap, _Pair):
    """How much better `method` is than `other`, on the users that both have."""

    @property
    def rival(self) -> Entrant:
        """The method that it is compared with."""
        return Entrant(engine=self.other_engine, method=self.other)


class Confusion(Entrant):
    """A method's confusion matrix: a row for each bin of real ratings, a column for the agent's."""

    counts: list[list[int]]


class RatingCounts(Result):
    """The confusion matrices of the methods that rated, with the names of the rating bins.

    It is empty if nothing was rated. A scale with few ratings leaves some `bins` without a name.
    """

    bins: list[str] = Field(default_factory=list)
    methods: list[Confusion] = Field(default_factory=list)


class EvaluationSummary(Result):
    """An evaluation's results: scores, paired tests, rating counts, and the verdict on them.

    `negatives` is the sampler of the rows that have no condition. `dated` says whether the log has
    times. `personal` has each entrant's personal correlation in the rating task.
    """

    verdict: str = ""
    cohort: Tested | None = None
    negatives: str = ""
    dated: bool = True
    results: list[Score] = Field(default_factory=list)
    pairs: list[PairedTest] = Field(default_factory=list)
    ratings: RatingCounts = Field(default_factory=RatingCounts)
    personal: UnlessEmpty[list[Score]] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)
    ndcg: NdcgForm = "standard"
    one_person: UnlessEmpty[bool] = False
