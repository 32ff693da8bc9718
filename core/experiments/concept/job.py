"""The job of a concept test, which offers new items to each user's agent."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from operator import call
from typing import Any

from ...domain import InvalidReply, Item, Unavailable, Workload, method_name
from ...domain.wording import count, listed
from ...engines import Engine, workload
from ...profiles import Method
from ...runs.context import RunContext
from ...runs.job import CohortJob
from ...tasks import visible_fields
from ..segments.grouping import find_segments
from .back_test import back_test, trial_items
from .catalogued import as_catalogued, remarks, twins
from .deciding_traits import strongest
from .results import ConceptSummary, ConceptUnit, ItemTrial
from .rivals import SHELF, TASK, Market, Offer, given_fields
from .shopper import Shopper
from .spec import ConceptSpec
from .summary import rival_shares, segment_shares
from .unseen import Unseen, identity
from .verdict import verdict

_NO_STRUCTURE = (
    "These profiles were not shown to fall into real groups, so the segments are only one way to "
    "divide the users."
)


class ConceptJob(CohortJob[ConceptSpec, ConceptUnit, ConceptSummary]):
    """Shows each agent the new items among rivals and, as a back-test, some real items too."""

    unit_model = ConceptUnit

    def __init__(self, spec: ConceptSpec, context: RunContext) -> None:
        super().__init__(spec, context, tasks=[TASK])
        self.profiler = context.profiler(spec.engine, spec.profile)
        self.fields = visible_fields(self.dataset, TASK, spec.profile.fields)
        self.items = {new.name: as_catalogued(new, self.dataset, self.fields) for new in spec.items}

    @staticmethod
    def accepts(method: Method) -> bool:
        return method.kind != "reference"

    @property
    def title(self) -> str:
        items = self.spec.items
        what = f"“{items[0].title}”" if len(items) == 1 else f"{len(items)} new items"
        who = f"{count(len(self.cohort), 'user')}, {method_name(self.spec.method)}"
        return f"Concept test of {what}: {who}"

    def work(self, unit: str) -> ConceptUnit:
        try:
            agent = self.agents().agent(unit, self.methods[0], TASK)
            assert agent, "only a reference has none"
        except InvalidReply as error:
            reason = "an unusable reply kept their profile from being built"
            return ConceptUnit(user=unit, skipped=reason, unusable=1, calls=list(error.calls))
        except Unavailable:
            return ConceptUnit(user=unit, skipped="the method has no profile of them")
        train, held_out = map(self.dataset.items_at, self.dataset.item_positions(unit))
        shopper = Shopper(unit, agent.persona, train, self.spec)
        offers = {n: offer for n, offer in self._offers.items() if shopper.is_new(self.items[n])}
        tried = {item: offer for item, offer in self._trial_offers.items() if shopper.is_new(item)}
        explained = offers if unit in self.cohort[: self.spec.explained] else {}
        asks: list[Callable[[], Any]] = [
            *(partial(shopper.meet, offer, self._engine) for offer in offers.values()),
            *(
                partial(shopper.explain, offer, self._engine, self.context.reader)
                for offer in explained.values()
            ),
            *(partial(shopper.meet, offer, self._trial_engine) for offer in tried.values()),
        ]
        answers = iter(self._engine.map(call, asks))
        meetings = {name: next(answers) for name in offers}
        effects = {name: next(answers) for name in explained}
        really_chosen = set(map(identity, held_out))
        trials = {}
        for item, met in zip(tried, answers, strict=True):
            usable = [meeting for meeting in met if meeting.chosen is not None]
            trials[item.id] = ItemTrial(
                wins=sum(meeting.chosen == 0 for meeting in usable),
                meetings=len(usable),
                really_chosen=identity(item) in really_chosen,
            )
        built = len(agent.profile.invalid) + (agent.policy.invalid if agent.policy else 0)
        return ConceptUnit(
            user=unit,
            profiles=[agent.profile.id],
            policies=[agent.policy.id] if agent.policy else [],
            calls=sorted({key for decision in shopper.made for key in decision.calls}),
            meetings=meetings,
            effects=effects,
            trials=trials,
            unusable=built + sum(bool(decision.invalid) for decision in shopper.made),
        )

    def summarise(self, done: Mapping[str, ConceptUnit]) -> ConceptSummary:
        spec = self.spec
        engine = self.profiler.engine.name
        units = {user: done[user] for user in self.cohort if user in done and done[user].profiles}
        segments, caution = self._segments(units)
        rivals = self.dataset.items(r.id for offer in self._offers.values() for r in offer.rivals)
        titles = {key: item.label for key, item in rivals.items()}
        unusable = sum(unit.unusable for unit in done.values())
        reasons = [unit.skipped for unit in done.values() if unit.skipped]
        notes = [*remarks(spec.items, self.dataset, self.fields), *caution]
        for reason in sorted(set(reasons)):
            notes.append(f"Left out: {count(reasons.count(reason), 'user')}, since {reason}.")
        if unusable:
            notes.append(f"Unusable replies, which are in no share: {unusable:,}.")
        shares = {
            new: segment_shares(new, units, segments, engine, spec.method) for new in spec.items
        }
        if unanswered := [f"“{new.title}”" for new, rows in shares.items() if not rows]:
            notes.append(f"No agent gave a usable answer on {listed(unanswered)}.")
        summary = ConceptSummary(
            cohort=self.tested(units),
            even=1 / SHELF,
            results=[row for rows in shares.values() for row in rows],
            rivals=[
                row
                for new in spec.items
                for row in rival_shares(new, self._offers[new.name], units, titles)
            ],
            traits=[
                row
                for name in self.items
                for row in strongest(name, [unit.effects.get(name, {}) for unit in units.values()])
            ],
            segments=segments,
            back_test=back_test(units, segments, self._trial_items),
            unusable=unusable,
            notes=notes,
        )
        return summary.model_copy(update={"verdict": verdict(summary)})

    def workloads(self, done: Mapping[str, ConceptUnit]) -> Sequence[Workload]:
        spec = self.spec
        if not spec.engine.paid:
            return []
        users = self.remaining(done)
        offered = [*self.items.values(), *self._trial_items]
        meetings = fewest = most = 0
        for user in users:
            had = set(map(identity, self.dataset.items_at(self.dataset.item_positions(user)[0])))
            meetings += spec.rounds * sum(identity(item) not in had for item in offered)
            if user in self.cohort[: spec.explained] and spec.method != "none":
                stored = None
                if self.methods[0].kind != "python":
                    stored = self.profiler.stored_profile(user, spec.method)
                longest = max(spec.profile.max_traits, spec.profile.window + spec.profile.standouts)
                fewest += len(spec.items) * (len(stored.traits) if stored else 1)
                most += len(spec.items) * (len(stored.traits) if stored else longest)
        deciding = workload(
            spec.engine, "decide", meetings + fewest, meetings + most, catalogue=self.dataset
        )
        return [*self.profile_workloads(users), deciding]

    def _segments(self, units: Mapping[str, ConceptUnit]) -> tuple[dict[str, list[str]], list[str]]:
        """Users by segment, and a caution if the segments are not really there."""
        found = {user: self.context.store.find(unit.profiles[0]) for user, unit in units.items()}
        profiles = {user: profile for user, profile in found.items() if profile}
        grouping = find_segments(profiles, self.context.reader, self.spec.profile.seed)
        segments = {segment.name: segment.users for segment in grouping.segments}
        if len(segments) > 1 and not grouping.structure.real:
            return segments, [_NO_STRUCTURE]
        return segments, []

    @cached_property
    def _trial_items(self) -> list[Item]:
        return trial_items(self.dataset, self.cohort, self.spec.back_test)

    @cached_property
    def _without_twins(self) -> Unseen | None:
        """The catalogue without the real items that share a new item's title, if there are any."""
        same = twins(self.spec.items, self.dataset)
        return Unseen(self.dataset, same) if same else None

    @cached_property
    def _without_trials(self) -> Unseen:
        return Unseen(self.dataset, [identity(item) for item in self._trial_items])

    @cached_property
    def _engine(self) -> Engine:
        return self.context.engine(self.spec.engine, self._without_twins)

    @cached_property
    def _trial_engine(self) -> Engine:
        return self.context.engine(self.spec.engine, self._without_trials)

    @cached_property
    def _offers(self) -> dict[str, Offer]:
        market = Market((self._without_twins or self.dataset).sample, self.spec.profile.seed)
        return {name: market.offer(item, self.fields) for name, item in self.items.items()}

    @cached_property
    def _trial_offers(self) -> dict[Item, Offer]:
        """The back-test's offers. Real items show only the fields that the new ones have."""
        fields = {name for offer in self._offers.values() for name in given_fields(offer.item)}
        others = self._without_trials.sample
        if len(others) < SHELF - 1:
            return {}
        market = Market(others, self.spec.profile.seed)
        return {item: market.offer(item, fields) for item in self._trial_items}
