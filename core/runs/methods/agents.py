"""Making agents and their decisions, for any kind of method."""

import threading
from collections.abc import Mapping, Sequence
from weakref import WeakKeyDictionary, WeakValueDictionary

from ...domain import (
    Decision,
    EngineSpec,
    Instance,
    InvalidReply,
    Persona,
    Profile,
    Question,
    Unavailable,
)
from ...engines import ScoringEngine, decides_in_arrays
from ...profiles import Agent, Method, Profiler, ProfileSettings
from ...recommenders.references import REFERENCE_ENGINE, position_biased, reference_decision
from ..cohort import partner
from ..context import RunContext
from .own_methods import WrittenProfile, written_profile
from .own_model import OwnModel

_Supplied = tuple[Profile, WrittenProfile]

_EMBEDDED = EngineSpec()
_locks: "WeakValueDictionary[object, threading.Lock]" = WeakValueDictionary()
_locks_guard = threading.Lock()
_function_profiles: WeakKeyDictionary[Profiler, dict[tuple[str, str], _Supplied | None]]
_function_profiles = WeakKeyDictionary()


class Agents:
    """Makes any method's agents and decisions on one engine. Threads may share it.

    `profile_engine` builds the profiles, and is by default the agent's own engine. The reference
    `swapped` takes the profile of the user that `partners` names, or else of a neighbour in the
    cohort that `seed` draws.
    """

    def __init__(
        self,
        context: RunContext,
        engine: EngineSpec = _EMBEDDED,
        profile_engine: EngineSpec | None = None,
        settings: ProfileSettings | None = None,
        seed: int = 0,
        partners: Mapping[str, str] | None = None,
    ) -> None:
        self._context = context
        self._engine = engine
        self._builder = profile_engine or engine
        self._settings = settings or ProfileSettings()
        self._seed = seed
        self._partners = partners or {}

    def engine_name(self, method: Method) -> str:
        """Name the engine behind the method's decisions, as results do."""
        if method.decided_by == "formula":
            return REFERENCE_ENGINE
        return self._context.engine(self._engine if method.uses_engine else _EMBEDDED).name

    def partner(self, user: str) -> str:
        """Name the user whose profile `swapped` gives this one."""
        return self._partners.get(user) or partner(self._context.dataset, user, self._seed)

    def agent(self, user: str, method: str | Method, task: str) -> Agent | None:
        """Make the agent that plays the user, or None for a reference that reads no profile.

        Raises `Unavailable` if the method has no profile of the user.
        """
        method = self._context.method(method)
        if method.decided_by == "formula":
            return None
        builder = self._builder if method.uses_engine else _EMBEDDED
        profiler = self._context.profiler(builder, self._settings)
        if method.kind == "python":
            model = OwnModel(self._context.session, builder)
            profile, written = _function_profile(profiler, user, method.name, model)
            return Agent(Persona(profile.traits, written.paths.get(task, ())), profile)
        if method.swaps_profiles:
            user = self.partner(user)
        # Methods share profiles and policies: one thread builds each, and the others find it.
        with _lock_for(profiler, user, method.source):
            profile = profiler.profile(user, method)
        with _lock_for(profiler, profile.id, task, method.guidance):
            return profiler.cast(user, method, task)

    def at_once(
        self, method: Method, agent: Agent | None, questions: Sequence[Question]
    ) -> list[Decision] | None:
        """Answer questions of one task in arrays, without reasons, or give None if it can't be."""
        if agent is None or not method.uses_engine:
            return None
        engine = self._context.engine(self._engine)
        if not decides_in_arrays(engine):
            return None
        return engine.outcomes([agent.persona], questions).decisions(0, questions)

    def decide(
        self, method: str | Method, instance: Instance, agent: Agent | None = None
    ) -> Decision:
        """Make the method's decision, which is invalid if its profile could not be built."""
        method = self._context.method(method)
        user = instance.user
        question = instance.question
        try:
            agent = agent or self.agent(user, method, question.task)
        except InvalidReply as error:
            return unbuilt(error)
        if agent is None:
            return reference_decision(self._context.dataset, method.name, user, question)
        if method.uses_engine:
            return self._context.engine(self._engine).decide(agent.persona, question)
        engine = self._context.engine(_EMBEDDED)
        if question.output == "number":
            return position_biased(question, engine.decide(agent.persona, question).ratings)
        assert isinstance(engine, ScoringEngine)
        return position_biased(question, engine.scores(agent.persona, question))


def unbuilt(error: InvalidReply) -> Decision:
    """Make the invalid decision that stands for an agent whose profile could not be built."""
    return Decision(invalid=f"the profile could not be built: {error.reason}", calls=error.calls)


def _function_profile(profiler: Profiler, user: str, method: str, model: OwnModel) -> _Supplied:
    """Call a Python method once for all of a user's tasks, since it may be slow or random."""
    with _lock_for(profiler, method):
        known = _function_profiles.setdefault(profiler, {})
        if (user, method) not in known:
            written = written_profile(method, user, profiler.window(user), model)
            if written:
                known[user, method] = profiler.supplied(user, method, written.text), written
            else:
                known[user, method] = None
    found = known[user, method]
    if found is None:
        raise Unavailable(f"The method '{method}' has no profile for user {user}.")
    return found


def _lock_for(*key: object) -> threading.Lock:
    with _locks_guard:
        return _locks.setdefault(key, threading.Lock())
