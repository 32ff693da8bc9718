"""Finding everything that a run refers to, so that its file can be written a line at a time."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress

from ...domain import Json, to_json
from ...domain.codec import json_text
from ...profiles import MemoryDocuments, Profiler
from ...runs.pins import strings_under
from ...runs.run import Run
from ...tasks import TASKS
from ..storage.documents import PINS
from ..storage.pins import PinnedProfiles, StoredPins, method_of
from ..workspace import Workspace
from .reviews import REVIEWS, reviews_of
from .run_file import RunContents

_Ids = dict[str, None]  # an ordered set


class Inventory:
    """The ids of all the profiles, policies, calls and users that a run refers to.

    `users` are those of the run's `dataset` whose histories go into its file.
    """

    def __init__(self, workspace: Workspace, run: Run) -> None:
        self._workspace = workspace
        self._run = run
        self._pins = StoredPins(workspace.db).get(run.id)
        self._store = PinnedProfiles(workspace.db, run.settings.named_methods, self._pins)
        self._units = workspace.runs.lazy_units(run.id)
        self._reviews = reviews_of(workspace, run)
        # Each kind is named by the key under which stored JSON holds such ids.
        self._ids: dict[str, _Ids] = {"policies": {}, "profiles": {}, "calls": {}, "user": {}}
        self._follow_units()
        self._follow_policies()
        self._follow_profiles()
        self._note("calls", (call["key"] for call in workspace.calls.of_run(run.id)))
        self._calls = [key for key in self._ids["calls"] if workspace.calls.get(key)]
        self.dataset = dataset = workspace.dataset_of(run)
        self.users = [user for user in self._ids["user"] if dataset and user in dataset]

    def contents(self) -> RunContents:
        """Count what the run's file would hold."""
        run = self._run
        unfinished = bool(run.dataset and self._calls and run.status != "finished")
        if not (self.dataset and self.users):
            return RunContents(calls=len(self._calls), quotes_unfinished=unfinished)
        counts: Counter[str] = Counter()
        for history in map(self.dataset.history, self.users):
            events = (*history.train, *history.held_out)
            counts.update(
                events=len(events),
                ratings=sum(event.rating is not None for event in events),
                reviews=sum(bool(event.review) for event in events),
            )
        return RunContents(
            users=len(self.users),
            items=self.dataset.n_items,
            profiles=len(self._ids["profiles"]),
            calls=len(self._calls),
            trait_reviews=len(self._reviews.reviews),
            quotes_unfinished=unfinished,
            events=counts["events"],
            ratings=counts["ratings"],
            reviews=counts["reviews"],
        )

    def lines(self) -> dict[str, Iterable[bytes]]:
        """Return the JSON lines of each of a run file's `LISTS`. They are read lazily."""
        units = ({"unit": name, "body": body} for name, body in self._units.items())
        return {
            "units": map(json_text, units),
            "profiles": map(json_text, map(self._store.find, self._ids["profiles"])),
            "policies": (text for _, text in self._policies()),
            "calls": map(json_text, map(self._workspace.calls.get, self._calls)),
            "documents": map(json_text, self._documents()),
            "sets": map(json_text, self._memberships()),
        }

    def _note(self, kind: str, ids: Iterable[str]) -> None:
        self._ids[kind].update(dict.fromkeys(ids))

    def _follow_units(self) -> None:
        for name, unit in self._units.items():
            for kind in self._ids:
                self._note(kind, strings_under(unit, kind))
            if "user" not in unit:
                self._note("user", [name])

    def _follow_policies(self) -> None:
        versions = self._reviews.versions
        reviewed = (self._store.policy_of(version, task) for version in versions for task in TASKS)
        self._note("policies", (policy.id for policy in reviewed if policy))
        for profile, text in self._policies():
            self._note("profiles", [profile])
            if b'"calls"' in text:  # the embedded engine's have none, and are slow to parse
                self._note("calls", strings_under(json.loads(text), "calls"))

    def _follow_profiles(self) -> None:
        self._note("profiles", self._reviews.versions)
        for key in list(self._ids["profiles"]):
            if profile := self._store.find(key):
                self._note("user", [profile.user])
                self._note("calls", strings_under(to_json(profile), "calls"))
            else:
                del self._ids["profiles"][key]

    def _policies(self) -> Iterator[tuple[str, bytes]]:
        """Yield each policy's profile id, and its JSON as it was stored."""
        for policy in filter(None, map(self._store.packed_policy, self._ids["policies"])):
            yield policy.profile, self._workspace.db.text(policy.body)

    def _documents(self) -> Iterator[Json]:
        run = self._run
        yield from _paths(self._workspace, run)
        if self._reviews.reviews:
            yield {"kind": REVIEWS, "key": run.id, "body": to_json(self._reviews)}
        if self._pins:
            # Of users whom an unfinished run has not reached, the file holds not even the ids.
            pins = self._pins.of_users(set(self.users))
            yield {"kind": PINS, "key": run.id, "body": to_json(pins)}

    def _memberships(self) -> Iterator[Json]:
        run = self._run
        for name in self._store.set_names(run.dataset):
            if method_of(name) in run.settings.named_methods:
                for user, profile in self._store.members(run.dataset, name).items():
                    if profile in self._ids["profiles"]:
                        yield {"name": name, "user": user, "profile": profile}


class _RecordingDocuments(MemoryDocuments):
    """A store that notes which documents are read. A missing one raises, so none is made."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._stored = workspace.documents
        self.documents: list[Json] = []

    def get(self, kind: str, key: str) -> Json | None:
        if (body := self._stored.get(kind, key)) is None:
            raise KeyError(key)
        self.documents.append({"kind": kind, "key": key, "body": body})
        return body


def _paths(workspace: Workspace, run: Run) -> list[Json]:
    """List the decision paths that the run's engines generated."""
    settings = run.settings
    if settings.profile.path != "generated":
        return []
    context = workspace.lab(workspace.dataset_of(run))
    documents = _RecordingDocuments(workspace)
    for spec in filter(None, (*settings.agent_engines, settings.profile_engine)):
        engine = context.engine(spec)
        profiler = Profiler(context.dataset, engine, settings.profile, documents=documents)
        for task in TASKS:
            with suppress(KeyError):
                profiler.path(task)
    return documents.documents
