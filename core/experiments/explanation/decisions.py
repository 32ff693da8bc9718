"""One user's decision and its explanation, made now or as a run stored it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...agents.explaining import Explanation, explain_decision, explanation_workload
from ...agents.explaining.report import decision_section
from ...agents.explaining.verdict import Explained
from ...charts.sections import Section
from ...datasets import Dataset
from ...domain import (
    Decision,
    EngineSpec,
    Instance,
    InvalidReply,
    Json,
    LimitReached,
    Persona,
    Trait,
    TraitscopeError,
    Unavailable,
    UnknownChoice,
    Workload,
    choose,
    to_json,
)
from ...engines import Engine
from ...llm import ModelSession
from ...profiles import Profiler, ProfileSettings
from ...runs.context import RunContext
from ...runs.scoring.results import DecisionRecord
from ...tasks import (
    SAMPLERS,
    available_tasks,
    make_instance,
    task_named,
    usual_negatives,
    usual_task,
    visible_fields,
)
from ...tasks.unscored import is_unscored, unscored_instance
from ...workspace.workspace import Workspace
from .own_candidates import own_instance
from .stored_user import StoredUser, record_of

NO_PROFILE = "A reference follows a fixed rule, so there are no traits to explain its decision."


@dataclass(frozen=True)
class UserDecision:
    """A decision, with its `explanation` or a `note` on why it can have none."""

    dataset: Dataset
    method: str
    engine: str
    instance: Instance
    persona: Persona
    decision: Decision
    run: str = ""
    note: str = ""
    negatives: str = ""  # the sampler of a new instance's other candidates, if it has any
    explanation: Explanation | None = None

    @property
    def words(self) -> Explained:
        """The decision and its explanation, ready to be put into sentences."""
        return Explained(self.instance, self.persona, self.decision, self.explanation)

    def workloads(self, spec: EngineSpec) -> list[Workload]:
        """Count the model calls that explaining it takes."""
        if self.note:
            return []
        return explanation_workload(spec, self.persona, self.instance, self.decision, self.dataset)

    def explained(self, context: RunContext, spec: EngineSpec) -> "UserDecision":
        """Copy the decision with its explanation, unless it can have none."""
        if self.note:
            return self
        made = explain_decision(context.engine(spec), self.persona, self.instance, self.decision)
        return replace(self, explanation=made)

    def to_json(self) -> Json:
        """Write it as `traitscope explain --json` prints it."""
        instance = self.instance
        decision = self.decision
        rated = instance.question.output == "number"
        explanation = self.explanation.to_json() if self.explanation else {}
        return {
            "dataset": self.dataset.name,
            "run": self.run or None,
            "user": instance.user,
            "task": instance.question.task,
            "instance": instance.run + 1,
            "negatives": self.negatives or None,
            "method": self.method,
            "engine": self.engine,
            "verdict": self.words.headline(),
            "note": self.note,
            "traits": [{"id": trait.id, "text": trait.text} for trait in self.persona.traits],
            "candidates": [to_json(item) for item in instance.question.candidates],
            "truth": instance.ratings if rated else list(instance.positives),
            **({"ratings": decision.ratings} if rated else {"items": list(decision.items)}),
            "contributions": [],
            "flips": [],
        } | explanation


def explain(
    workspace: Workspace,
    dataset: Dataset | str | None,
    user: str,
    *,
    task: str | None = None,
    method: str | None = None,
    instance: int = 1,
    picks: int | None = None,
    run: str | None = None,
    condition: str | None = None,
    negatives: str | None = None,
    items: Sequence[str] = (),
    engine: EngineSpec | None = None,
    settings: ProfileSettings | None = None,
    session: ModelSession | None = None,
) -> UserDecision:
    """Explain a user's decision on instance number `instance`, from 1.

    With `run` it is the decision that the run stored, and what is not given is the run's. With the
    ids of `items`, the agent ranks or rates those instead. Without a `session`, model calls are
    only replayed, and a missing one raises `LimitReached`.
    """
    query = DecisionQuery(task, method, instance, picks, condition, negatives, tuple(items))
    if run:
        made, spec = stored_decision(workspace, run, user, query, engine.name if engine else None)
    else:
        spec = engine or EngineSpec()
        context = workspace.lab(dataset, session)
        made = new_decision(context, user, query, spec, settings)
    return made.explained(workspace.lab(made.dataset, session), spec)


@dataclass(frozen=True, slots=True)
class DecisionQuery:
    """Which of a user's decisions to explain. `instance` counts from 1; None is the default."""

    task: str | None = None
    method: str | None = None
    instance: int = 1
    picks: int | None = None
    condition: str | None = None
    negatives: str | None = None
    items: tuple[str, ...] = ()  # the ids of one's own candidates


def usual_picks(dataset: Dataset, user: str) -> int:
    """Get the default number of picks: three, or one for a user with too few held-out events."""
    return 3 if len(dataset.item_positions(user)[1]) >= 3 else 1


def _negatives(dataset: Dataset, query: DecisionQuery) -> str:
    return choose("sampler", query.negatives or usual_negatives(dataset), SAMPLERS)


def new_instance(
    dataset: Dataset, user: str, query: DecisionQuery, settings: ProfileSettings
) -> Instance:
    """Make the question that a query asks for."""
    if query.instance < 1:
        raise TraitscopeError("Instances are numbered from 1.")
    if query.items:
        items = dataset.items_at(dataset.positions_of(query.items))
        return own_instance(dataset, user, items, query.task, settings)
    task = query.task or usual_task(dataset)
    if is_unscored(dataset, task):
        fields = visible_fields(dataset, task, settings.fields, settings.hide_titles)
        return unscored_instance(dataset, user, query.instance - 1, settings.seed, fields)
    return make_instance(
        dataset,
        user,
        task,
        run=query.instance - 1,
        seed=settings.seed,
        picks=usual_picks(dataset, user) if query.picks is None else query.picks,
        negatives=_negatives(dataset, query),
        fields=settings.fields,
        hide_titles=settings.hide_titles,
    )


def new_decision(
    context: RunContext,
    user: str,
    query: DecisionQuery,
    spec: EngineSpec,
    settings: ProfileSettings | None = None,
    builder: EngineSpec | None = None,
) -> UserDecision:
    """Decide now, on the engine `spec`. The profile is built by `builder`, by default the same."""
    return _decided(context.profiler(builder or spec, settings), context.engine(spec), user, query)


def _decided(profiler: Profiler, engine: Engine, user: str, query: DecisionQuery) -> UserDecision:
    method = query.method or "apg"
    instance = new_instance(profiler.dataset, user, query, profiler.settings)
    persona = profiler.cast(user, method, instance.question.task).persona
    decision = _usable(engine.decide(persona, instance.question))
    made = UserDecision(profiler.dataset, method, engine.name, instance, persona, decision)
    if instance.question.scale or not instance.positives:
        return made
    return replace(made, negatives=_negatives(profiler.dataset, query))


def decision_sections(
    workspace: Workspace,
    profiler: Profiler,
    spec: EngineSpec,
    user: str,
    method: str,
    run: str | None = None,
) -> list[Section]:
    """Lay out the user's first decision of each task for a report, making no model call."""
    replay = workspace.lab(profiler.dataset)
    sections = []
    for task in available_tasks(profiler.dataset) or [usual_task(profiler.dataset)]:
        query = DecisionQuery(task, method)
        engine = spec
        try:
            if run:
                made, engine = stored_decision(workspace, run, user, query)
            else:
                made = _decided(profiler, profiler.engine, user, query)
        except (LimitReached, InvalidReply, Unavailable, UnknownChoice):
            continue
        try:
            made = made.explained(replay, engine)
        except LimitReached:
            made = replace(made, note="Explaining it takes model calls: use traitscope explain.")
        sections.append(decision_section(made.words, made.note))
    return sections


def forecast(
    context: RunContext,
    user: str,
    query: DecisionQuery,
    spec: EngineSpec,
    settings: ProfileSettings,
    builder: EngineSpec | None = None,
) -> list[Workload]:
    """Count the model calls for a decision that is not made yet, and for its explanation."""
    builder = builder or spec
    method = query.method or "apg"
    profiler = context.profiler(builder, settings)
    instance = new_instance(context.dataset, user, query, settings)
    loads = profiler.workloads(builder, [user], [method], [instance.question.task])
    profile = profiler.stored_profile(user, method)
    guess = settings.window if method == "recent" else settings.max_traits
    unwritten = tuple(Trait(f"t{n}", "") for n in range(guess))
    persona = Persona(profile.traits if profile else unwritten)
    return loads + explanation_workload(spec, persona, instance, None, context.dataset)


def stored_decision(
    workspace: Workspace, run_id: str, user: str, query: DecisionQuery, engine: str | None = None
) -> tuple[UserDecision, EngineSpec]:
    """Find the decision that a run scored, and the engine that made it."""
    if query.negatives or query.items:
        raise TraitscopeError("A run's candidates are stored. Choose among its tests by condition.")
    run = workspace.runs.get(run_id, summary=False)
    dataset = workspace.dataset_of(run)
    stored = StoredUser(workspace, run, user, dataset) if dataset else None
    if not stored or not stored.records:
        raise Unavailable(f"The run {run_id} holds no decision of user {user}.")
    engines = {spec.name: spec for spec in run.settings.agent_engines}
    spec = engines[choose("engine", engine, engines) if engine else next(iter(engines))]
    found = _narrowed(stored, query)
    record = record_of(found, found[0].method, spec)
    if record is None:
        raise Unavailable(f"The run {run_id} holds no such decision by {spec.name}.")
    recalled = stored.recall(record, spec)
    note = recalled.changed if stored.context.method(record.method).uses_engine else NO_PROFILE
    if not note and run.imported and spec.paid and spec not in workspace.engines.list():
        note = "The run was imported, and its sender's model is never called from here."
    made = UserDecision(
        dataset=stored.context.dataset,
        method=record.method,
        engine=record.engine,
        instance=record.instance,
        persona=recalled.agent.persona if recalled.agent else Persona(),
        decision=_usable(recalled.decision),
        run=run.id,
        note=note,
    )
    return made, spec


def _narrowed(stored: StoredUser, query: DecisionQuery) -> list[DecisionRecord]:
    """Keep the records that fit the query. A value that the run lacks raises `UnknownChoice`."""
    found = stored.records

    def keep(name: str, given: object, values: list[str], usual: str = "") -> None:
        nonlocal found
        default = usual if usual in values else values[0]
        value = default if given is None else choose(name, str(given), list(dict.fromkeys(values)))
        found = [record for record, own in zip(found, values, strict=True) if own == value]

    keep("task", query.task, [r.instance.question.task for r in found])
    keep("condition", query.condition, [stored.condition(r) for r in found])
    if task_named(found[0].instance.question.task).output == "set":
        keep("number of picks", query.picks, [str(r.setting.picks) for r in found], "3")
    keep("instance", query.instance, [str(r.instance.run + 1) for r in found])
    keep("method", query.method, [r.method for r in found], "apg")
    return found


def _usable(decision: Decision) -> Decision:
    if decision.invalid:
        raise InvalidReply(decision.invalid, decision.calls)
    return decision
