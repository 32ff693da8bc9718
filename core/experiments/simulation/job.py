"""The work of a simulated A/B test. A unit is a user, in every arm."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain

import numpy as np

from ...agents.browsing import Browser, browse_session
from ...domain import (
    InvalidReply,
    Item,
    Memory,
    Page,
    Unavailable,
    Workload,
    choose,
    method_name,
)
from ...engines import workload
from ...recommenders.limits import require_few_arms
from ...recommenders.references import REFERENCES
from ...recommenders.serving import Server
from ...runs.cohort import Population
from ...runs.context import RunContext
from ...runs.methods.agents import method_names
from ...runs.methods.own_methods import SetStore, is_function
from ...runs.scoring.wording import users_text
from ...tasks import available_tasks, settings_for
from .agents import CONTROL, BrowsingAgents
from .arms import ArmFailed, Arms
from .notes import caveat, notes, short_arms
from .results import Control, Session, SimulationSummary, SimulationUnit, StoredPage, Trial
from .segments import by_segment
from .spec import Arm, SimulationSpec
from .summary import Outcomes
from .verdict import verdict


def playable_methods(context: RunContext) -> list[str]:
    """Those that give an agent a profile, other than Python functions."""
    return [name for name in method_names(context) if name == "swapped" or name not in REFERENCES]


class SimulationJob:
    unit_model = SimulationUnit

    def __init__(self, spec: SimulationSpec, context: RunContext) -> None:
        self.spec, self.context, self.dataset = spec, context, context.dataset
        if not context.pinned_users:  # a run that has begun keeps its arms
            require_few_arms(len(spec.arms))
        if not is_function(spec.method):
            choose("method", spec.method, playable_methods(context))
        self.methods = list(dict.fromkeys([spec.method, *[CONTROL] * spec.control]))
        self.engines = list(dict.fromkeys(filter(None, [spec.engine, spec.profile_engine])))
        self.agents, self.arms = BrowsingAgents(spec, context), Arms(spec, context)
        settings = settings_for(available_tasks(self.dataset))
        self.population = Population.of(self.dataset, spec.cohort, spec.seed, settings)
        self.cohort = context.cohort(self._draw)

    @property
    def title(self) -> str:
        labels = [arm.label for arm in self.spec.arms]
        arms = " against ".join(labels) if len(labels) == 2 else f"{len(labels)} arms"
        who = f"{users_text(len(self.cohort))}, {method_name(self.spec.method)}"
        return f"Simulated A/B test of {arms}: {who}"

    def units(self, done: Mapping[str, SimulationUnit]) -> Sequence[str]:
        return self.cohort

    def work(self, unit: str) -> SimulationUnit:
        engine = self.agents.engine
        try:
            played = [self.agents.agents(unit, method) for method in self.methods]
        except (InvalidReply, Unavailable) as error:
            return SimulationUnit(user=unit, engine=engine.name, left_out=str(error))
        readiness = self.agents.readiness()
        browsers = {
            method: self.agents.browser(unit, [agent.persona for agent in agents], readiness)
            for method, agents in zip(self.methods, played, strict=True)
        }
        trials = engine.map(lambda arm: self._trial(unit, arm, browsers), self.spec.arms)
        return SimulationUnit(
            user=unit,
            engine=engine.name,
            trials={arm.name: trial for arm, trial in zip(self.spec.arms, trials, strict=True)},
            persona=played[0][0].persona,
            readiness=readiness,
            profiles=[played[0][0].profile.id],
            policies=[agent.policy.id for agent in played[0] if agent.policy],
        )

    def summarise(self, done: Mapping[str, SimulationUnit]) -> SimulationSummary:
        spec, units = self.spec, list(done.values())
        names = [arm.name for arm in spec.arms]
        outcomes = partial(Outcomes, arms=names, method=spec.method, n_items=self.dataset.n_items)
        own, *others = (outcomes(units, method=method) for method in self.methods)
        controls = [Control(results=other.scores(), reality=other.gaps()) for other in others]
        complete = len(units) == len(self.cohort)  # grouping is slow, and would change meanwhile
        tested = [unit.user for unit in units if any(t.sessions for t in unit.trials.values())]
        summary = SimulationSummary(
            engine=own.engine,
            method=spec.method,
            arms={arm.name: arm.label for arm in spec.arms},
            evidence="truth" if spec.truth else "held-out",
            cohort=self.population.tested(tested, self._drawn_first),
            results=own.scores(),
            rounds=own.by_round() if spec.rounds > 1 else [],
            real=own.real_scores(),
            reality=own.gaps(),
            control=next(iter(controls), None),
            by_segment=by_segment(self.context, units, outcomes, spec.seed) if complete else None,
            caveat=caveat(spec, units),
            short_arms=short_arms(spec, units),
            notes=notes(spec, units) + self.population.notes(spec.users),
        )
        return summary.model_copy(update={"verdict": verdict(summary)})

    def workloads(self, done: Mapping[str, SimulationUnit]) -> Sequence[Workload]:
        spec, users = self.spec, [user for user in self.cohort if user not in done]
        builder = spec.profile_engine or spec.engine
        built = ["apg" if method == "swapped" else method for method in self.methods]
        profiler = self.context.profiler(builder, spec.profile)
        loads = profiler.workloads(builder, users, built, self.agents.tasks)
        if spec.engine.paid and users:
            sessions = len(users) * len(spec.arms) * len(self.methods) * spec.rounds
            most, size = sessions * spec.pages, spec.page_size
            browsing = workload(
                spec.engine, "browse", sessions, most, catalogue=self.dataset, candidates=size
            )
            loads.append(replace(browsing, turns=spec.pages * spec.rounds))
        return loads

    def _trial(self, user: str, arm: Arm, browsers: Mapping[str, Browser]) -> Trial:
        server = Server(self.dataset, self.arms.recommender(arm), user)
        try:
            served = [item.id for item in server.page(self.spec.pages * self.spec.page_size)]
            by_method = self.agents.engine.map(
                lambda method: self._sessions(server, method, browsers[method]),
                list(browsers) if served else [],
            )
        except ArmFailed as error:
            return Trial(failed=str(error))
        sessions, facts = list(chain.from_iterable(by_method)), self._facts(user)
        values = [facts[item] for item in served if item in facts]
        real = (float(np.mean(values)) if values else None) if self.spec.truth else len(values)
        met = [*served, *(item for session in sessions for item in session.shown)]
        return Trial(
            served=len(served),
            rated=len(values),
            real=real if served else None,
            evidence={item: facts[item] for item in met if item in facts},
            skipped={reason: sorted(ids) for reason, ids in server.skipped.items()},
            sessions=sessions,
        )

    def _facts(self, user: str) -> Mapping[str, float]:
        """The real evidence, by item. It reaches no agent and no arm."""
        if truth := self.arms.truth:
            return truth.ratings.get(user, {})
        return {
            item.id: 1.0 for item in self.dataset.items_at(self.dataset.item_positions(user)[1])
        }

    def _sessions(self, server: Server, method: str, browser: Browser) -> list[Session]:
        def serve(memory: Memory) -> list[Item]:
            seen = [page for pages in (*memory.earlier, memory.pages) for page in pages]
            shown = {item.id for page in seen for item in page.items}
            picks = [item for page in seen for item in page.reaction.picks]
            page = server.page(self.spec.page_size, shown, picks)
            return [item.showing(self.agents.fields) for item in page]

        sessions, memory = [], Memory()
        for number in range(1, self.spec.rounds + 1):
            pages, ending = browse_session(browser, serve, memory, self.spec.pages)
            stored = [StoredPage(items=[i.id for i in p.items], reaction=p.reaction) for p in pages]
            popularity = self._popularity(pages)
            sessions.append(
                Session(
                    method=method, round=number, pages=stored, ending=ending, popularity=popularity
                )
            )
            if not sessions[-1].usable:
                break
            memory = Memory(earlier=(*memory.earlier, pages))
        return sessions

    def _popularity(self, pages: Sequence[Page]) -> float:
        """The mean share of the catalogue that is less popular, ties counting half."""
        positions = self.dataset.positions_of(item.id for page in pages for item in page.items)
        counts, every = self.dataset.popularity[positions], self._sorted_popularity
        below = (every.searchsorted(counts, "left") + every.searchsorted(counts, "right")) / 2
        return round(float(below.mean()) / len(every), 4) if pages else 0.0

    @cached_property
    def _sorted_popularity(self) -> np.ndarray:
        return np.sort(self.dataset.popularity)

    def _draw(self) -> list[str]:
        """First those whom every table covers, and nobody whom fewer than two arms can serve."""
        spec, tables = self.spec, self._covered
        drawn = self.population.draw(spec.users, self._wanted)
        if len(spec.arms) - len(tables) < 2:
            lists = Counter(user for users in tables for user in users)
            shared = {user for user, n in lists.items() if n + len(spec.arms) - len(tables) >= 2}
            more = self.population.draw(spec.users, shared)
            drawn = [user for user in dict.fromkeys([*drawn, *more]) if user in shared]
        if not drawn:
            raise Unavailable(
                "No user of the cohort is in two of the arms, so none can be compared."
            )
        return drawn[: spec.users]

    @cached_property
    def _covered(self) -> list[set[str]]:
        return [set(users) for users in map(self.arms.users_of, self.spec.arms) if users]

    @cached_property
    def _wanted(self) -> set[str]:
        """The users whom all of the run's tables, and its profile set, have."""
        store, groups = self.context.store, list(self._covered)
        if truth := self.arms.truth:
            groups.append(set(truth.ratings))
        if isinstance(store, SetStore):
            groups.append(set(store.members(self.dataset.fingerprint, self.spec.method)))
        return set.intersection(*groups) if (groups := list(filter(None, groups))) else set()

    @property
    def _drawn_first(self) -> list[str]:
        if not 0 < len(self._wanted) < len(self.population.order):
            return []
        return ["the files" if self._covered or self.spec.truth else self.spec.method]
