"""The job of a simulated A/B test, in which each user's agent browses every arm."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain

import numpy as np

from ...agents.browsing import Browser, browse_session
from ...domain import InvalidReply, Item, Memory, Page, Unavailable, Workload, method_name
from ...domain.wording import count, listed
from ...engines import workload
from ...profiles import Method
from ...recommenders.serving import Server, require_few_arms
from ...runs.context import RunContext
from ...runs.job import CohortJob
from ...tasks import available_tasks, settings_for
from .agents import CONTROL, BrowsingAgents
from .arms import ArmFailed, Arms
from .checks import faults_of
from .decisions import decide
from .example import example_of
from .notes import caveat, notes, offline_notes
from .offline import offline_test
from .results import (
    ArmTrial,
    Control,
    Offline,
    Session,
    SimulationSummary,
    SimulationUnit,
    StoredPage,
)
from .segments import by_segment
from .spec import Arm, SimulationSpec
from .summary import Outcomes
from .verdict import verdict

_NAMED = 4  # candidates that a title has room for


class SimulationJob(CohortJob[SimulationSpec, SimulationUnit, SimulationSummary]):
    """Lets each user's agent browse every arm, and as a control, an agent with no profile too."""

    unit_model = SimulationUnit

    def __init__(self, spec: SimulationSpec, context: RunContext) -> None:
        if not context.pinned_users:  # a run that has begun keeps its arms
            require_few_arms(len(spec.arms))
        self.browsing = BrowsingAgents(spec, context)
        self.arms = Arms(spec, context)
        methods = [spec.method]
        if spec.control and spec.method != CONTROL:
            methods.append(CONTROL)
        super().__init__(
            spec,
            context,
            methods=methods,
            tasks=self.browsing.tasks,
            qualify_for=settings_for(available_tasks(context.dataset)),
        )

    @staticmethod
    def accepts(method: Method) -> bool:
        return method.uses_engine

    @property
    def title(self) -> str:
        labels = [arm.label for arm in self.spec.arms]
        baseline = self.spec.baseline_arm.label
        labels.remove(baseline)
        if len(labels) > _NAMED:
            labels[_NAMED - 1 :] = [f"{len(labels) - _NAMED + 1} more"]
        arms = f"{baseline} against {listed(labels)}"
        who = f"{count(len(self.cohort), 'user')}, {method_name(self.spec.method)}"
        return f"Simulated A/B test of {arms}: {who}"

    def work(self, unit: str) -> SimulationUnit:
        offline = self._offline if unit == self.cohort[0] else None
        return self._browse(unit).model_copy(update={"offline": offline})

    @cached_property
    def _offline(self) -> Offline:
        faults = list(faults_of(self.spec, self.context, self.arms))
        return offline_test(self.spec, self.dataset, self.arms, self.population.order, faults)

    def _browse(self, unit: str) -> SimulationUnit:
        engine = self.browsing.engine
        try:
            played = [self.browsing.agents(unit, method) for method in self.methods]
        except (InvalidReply, Unavailable) as error:
            return SimulationUnit(user=unit, engine=engine.name, left_out=str(error))
        readiness = self.browsing.readiness()
        browsers = {
            method.name: self.browsing.browser(unit, [agent.persona for agent in agents], readiness)
            for method, agents in zip(self.methods, played, strict=True)
        }
        depth = self._depth(unit)
        trials = engine.map(lambda arm: self._trial(unit, arm, browsers, depth), self.spec.arms)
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
        spec = self.spec
        units = list(done.values())
        names = [arm.name for arm in spec.arms]
        offline = next((unit.offline for unit in units if unit.offline), None)
        # Until the arms are checked, none of the user's own has a real value.
        faulty = [arm.name for arm in spec.arms if not arm.built_in]
        if offline:
            faulty = [fault.arm for fault in offline.faults]
        outcomes = partial(
            Outcomes, arms=names, method=spec.method, n_items=self.dataset.n_items, faulty=faulty
        )
        baseline = spec.baseline_arm.name
        own, *others = (outcomes(units, method=method.name) for method in self.methods)
        controls = [Control(results=other.scores(), reality=other.gaps()) for other in others]
        complete = len(units) == len(self.cohort)  # grouping is slow, and would change meanwhile
        tested = [unit.user for unit in units if any(t.sessions for t in unit.trials.values())]
        segments = (
            by_segment(self.context, units, outcomes, spec.seed, baseline) if complete else None
        )
        summary = SimulationSummary(
            engine=own.engine,
            method=spec.method,
            arms={arm.name: arm.label for arm in spec.arms},
            evidence=spec.evidence,
            cohort=self.tested(tested),
            results=own.scores(),
            rounds=own.by_round() if spec.rounds > 1 else [],
            real=own.real_scores(),
            reality=own.gaps(),
            control=next(iter(controls), None),
            by_segment=segments,
            caveat=caveat(spec, units),
            notes=notes(spec, units) + self.population.notes(spec.users),
        )
        if offline:
            control = others[0].lifts(baseline) if others else {}
            found = {
                "decisions": decide(spec, offline, own.lifts(baseline), control),
                "offline": offline.scores,
                "depth": offline.depth,
                "faults": offline.faults,
                "notes": summary.notes + offline_notes(spec, offline),
            }
            summary = summary.model_copy(update=found)
            summary = summary.model_copy(
                update={"example": example_of(summary, units, self.dataset)}
            )
        return summary.model_copy(update={"verdict": verdict(summary)})

    def workloads(self, done: Mapping[str, SimulationUnit]) -> Sequence[Workload]:
        spec = self.spec
        users = self.remaining(done)
        loads = self.profile_workloads(users)
        if spec.engine.paid and users:
            sessions = len(users) * len(spec.arms) * len(self.methods) * spec.rounds
            most = sessions * spec.pages
            browsing = workload(
                spec.engine,
                "browse",
                sessions,
                most,
                catalogue=self.dataset,
                candidates=spec.page_size,
            )
            loads.append(replace(browsing, turns=spec.pages * spec.rounds))
        return loads

    def _depth(self, user: str) -> int:
        """How many items every arm shows the user in all: as many as the shortest list has."""
        spec = self.spec
        depth = spec.pages * spec.page_size * spec.rounds
        for arm in spec.arms:
            if self.arms.sets_depth(arm):
                with suppress(ArmFailed):
                    server = Server(self.dataset, self.arms.recommender(arm), user)
                    depth = len(server.page(depth)) or depth
        return depth

    def _trial(self, user: str, arm: Arm, browsers: Mapping[str, Browser], depth: int) -> ArmTrial:
        server = Server(self.dataset, self.arms.recommender(arm), user)
        try:
            first = min(depth, self.spec.pages * self.spec.page_size)
            served = [item.id for item in server.page(first)]
            by_method = self.browsing.engine.map(
                lambda method: self._sessions(server, method, browsers[method], depth),
                list(browsers) if served else [],
            )
        except ArmFailed as error:
            return ArmTrial(failed=str(error))
        sessions = list(chain.from_iterable(by_method))
        facts = self._facts(user)
        values = [facts[item] for item in served if item in facts]
        real: float | None = len(values) if facts else None
        if self.spec.truth:
            real = float(np.mean(values)) if values else None
        met = [*served, *(item for session in sessions for item in session.shown)]
        return ArmTrial(
            served=len(served),
            rated=len(values),
            real=real if served else None,
            evidence={item: facts[item] for item in met if item in facts},
            skipped={reason: sorted(ids) for reason, ids in server.skipped.items()},
            sessions=sessions,
        )

    def _facts(self, user: str) -> Mapping[str, float]:
        """Get the user's real ratings or held-out events, by item. No agent or arm sees them."""
        if truth := self.arms.truth:
            return truth.ratings.get(user, {})
        return {
            item.id: 1.0 for item in self.dataset.items_at(self.dataset.item_positions(user)[1])
        }

    def _sessions(self, server: Server, method: str, browser: Browser, depth: int) -> list[Session]:
        def serve(memory: Memory) -> list[Item]:
            seen = [page for pages in (*memory.earlier, memory.pages) for page in pages]
            shown = {item.id for page in seen for item in page.items}
            picks = [item for page in seen for item in page.reaction.picks]
            size = min(self.spec.page_size, depth - len(shown))
            page = server.page(size, shown, picks) if size else []
            return [item.showing(self.browsing.fields) for item in page]

        sessions = []
        memory = Memory()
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
        counts = self.dataset.popularity[positions]
        every = self._sorted_popularity
        below = (every.searchsorted(counts, "left") + every.searchsorted(counts, "right")) / 2
        return round(float(below.mean()) / len(every), 4) if pages else 0.0

    @cached_property
    def _sorted_popularity(self) -> np.ndarray:
        return np.sort(self.dataset.popularity)

    def draw(self) -> list[str]:
        """Draw the cohort, leaving out anyone whom fewer than two arms can serve."""
        spec = self.spec
        drawn = super().draw()
        serve_anyone = len(spec.arms) - len(self._table_users)
        if serve_anyone < 2:
            tables = Counter(user for users in self._table_users for user in users)
            comparable = {user for user, n in tables.items() if n + serve_anyone >= 2}
            more = self.population.draw(spec.users, comparable)
            drawn = [user for user in dict.fromkeys([*drawn, *more]) if user in comparable]
        if not drawn:
            raise Unavailable(
                "No user of the cohort is in two of the recommenders, so none can be compared."
            )
        return drawn[: spec.users]

    @cached_property
    def preferred_users(self) -> set[str]:
        """The users who are drawn first: those in every one of the run's tables and sets."""
        groups = [*self._table_users, super().preferred_users]
        if self.arms.truth:
            groups.append(set(self.arms.truth.ratings))
        groups = [group for group in groups if group]
        return set.intersection(*groups) if groups else set()

    @property
    def preferred_names(self) -> list[str]:
        if not 0 < len(self.preferred_users) < len(self.population.order):
            return []
        return ["the files" if self._table_users or self.spec.truth else self.spec.method]

    @cached_property
    def _table_users(self) -> list[set[str]]:
        """The users of each arm that is a table of recommendations."""
        return [set(users) for users in map(self.arms.users_of, self.spec.arms) if users]
