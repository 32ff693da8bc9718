"""A decision from any kind of method: built in, named, a reference, a stored set or a function."""

import threading
from collections.abc import Mapping
from weakref import WeakKeyDictionary, WeakValueDictionary

from ...domain import Decision, EngineSpec, Instance, InvalidReply, Persona, Profile, Unavailable
from ...engines import ScoringEngine
from ...profiles import METHODS, Agent, Profiler, ProfileSettings
from ...recommenders.references import (
    FREE_REFERENCES,
    REFERENCE_ENGINE,
    REFERENCES,
    position_biased,
    reference_decision,
    references_for,
)
from ..context import RunContext
from .own_methods import Written, is_function, written_profile
from .own_model import OwnModel
from .partners import partner

_Supplied = tuple[Profile, Written]

_EMBEDDED = EngineSpec()
_turns: "WeakValueDictionary[object, threading.Lock]" = WeakValueDictionary()
_taking_turns = threading.Lock()
_function_profiles: WeakKeyDictionary[Profiler, dict[tuple[str, str], _Supplied | None]]
_function_profiles = WeakKeyDictionary()


class Agents:
    """Every method's agent on one engine. Safe to share between threads.

    `profile_engine` builds the profiles, by default the agent's own. `seed` is the cohort's: it
    decides whose profile `swapped` takes, unless `partners` says.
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
        self._context, self._engine, self._builder = context, engine, profile_engine or engine
        self._settings = settings or ProfileSettings()
        self._seed, self._partners = seed, partners or {}

    def methods(self) -> list[str]:
        """The built-in and named methods, the dataset's stored sets, then the references."""
        return method_names(self._context)

    def engine_name(self, method: str) -> str:
        """What results call the engine behind the method's decisions."""
        if method in FREE_REFERENCES:
            return REFERENCE_ENGINE
        return self._context.engine(_EMBEDDED if method == "position-biased" else self._engine).name

    def partner(self, user: str) -> str:
        return self._partners.get(user) or partner(self._context.dataset, user, self._seed)

    def agent(self, user: str, method: str, task: str) -> Agent | None:
        """What the method's agent is told; None for a reference that reads no profile.

        Raises `Unavailable` if the method has no profile of the user.
        """
        if method in FREE_REFERENCES:
            return None
        builder = _EMBEDDED if method == "position-biased" else self._builder
        profiler = self._context.profiler(builder, self._settings)
        if method in REFERENCES:
            user, method = self.partner(user) if method == "swapped" else user, "apg"
        if is_function(method):
            model = OwnModel(self._context.session, builder)
            profile, written = _written(profiler, user, method, model)
            return Agent(Persona(profile.traits, written.paths.get(task, ())), profile)
        named = self._context.named.get(method)
        base = METHODS.get(named.based_on if named else method)
        if base is None:
            return profiler.agent(user, method, task)
        # Methods share profiles and policies: one thread builds each, and the others find it.
        with _turn(profiler, user, base.source):
            profile = profiler.profile(user, method)
        with _turn(profiler, profile.id, task, base.guidance):
            return profiler.agent(user, method, task)

    def decide(self, method: str, instance: Instance, agent: Agent | None = None) -> Decision:
        """The method's decision. It is invalid if the profile could not be built."""
        user, question = instance.user, instance.question
        try:
            agent = agent or self.agent(user, method, question.task)
        except InvalidReply as error:
            return unbuilt(error)
        if agent is None:
            return reference_decision(self._context.dataset, method, user, question)
        if method != "position-biased":
            return self._context.engine(self._engine).decide(agent.persona, question)
        engine = self._context.engine(_EMBEDDED)
        if question.output == "number":
            return position_biased(question, engine.decide(agent.persona, question).ratings)
        assert isinstance(engine, ScoringEngine)
        return position_biased(question, engine.scores(agent.persona, question))


def method_names(context: RunContext) -> list[str]:
    """Every method that can be named for the context's dataset, other than Python functions."""
    sets = [
        name for name in context.store.set_names(context.dataset.fingerprint) if ":" not in name
    ]
    return list(dict.fromkeys([*METHODS, *context.named, *sets, *references_for(context.dataset)]))


def unbuilt(error: InvalidReply) -> Decision:
    """The decision of an agent whose profile an unusable reply kept from being built."""
    return Decision(invalid=f"the profile could not be built: {error.reason}", calls=error.calls)


def _written(profiler: Profiler, user: str, method: str, model: OwnModel) -> _Supplied:
    """A function may be slow or random, so it writes one profile for all of a user's tasks."""
    with _turn(profiler, method):
        known = _function_profiles.setdefault(profiler, {})
        if (user, method) not in known:
            written = written_profile(method, user, profiler.window(user), model)
            known[user, method] = (
                (profiler.supplied(user, method, written.text), written) if written else None
            )
    if (profile := known[user, method]) is None:
        raise Unavailable(f"The method '{method}' has no profile for user {user}.")
    return profile


def _turn(*key: object) -> threading.Lock:
    with _taking_turns:
        return _turns.setdefault(key, threading.Lock())
