"""Browsing an imported run as its author saw it, even where its ids clashed with ours."""

from dataclasses import replace

from ...datasets import Dataset
from ...domain import Json, Policy, Profile
from ...llm import Call
from ...runs.context import RunContext
from ...runs.run import Run
from ..storage.calls import StoredCalls
from ..storage.documents import IMPORTED_RUN
from ..storage.pins import StoredPins
from ..storage.profiles import StoredProfiles
from ..workspace import Workspace


def context_of(workspace: Workspace, run: Run | None, dataset: Dataset) -> RunContext:
    """Make a context for browsing a run, which replays cached calls and makes none.

    The run's own methods, profiles and replies take precedence over the workspace's.
    """
    context = workspace.lab(dataset)
    if run and (pinned := StoredPins(workspace.db).get(run.id).named_methods()):
        context.named = context.named | pinned
    view = workspace.documents.get(IMPORTED_RUN, run.id) if run and run.imported else None
    if view and (view["renamed"] or view["sets"]):
        context.store = _TheirProfiles(workspace, view)
        context.session.log = _TheirCalls(workspace, view["renamed"])
    return context


class _TheirProfiles(StoredProfiles):
    """The profile store, looked up by the ids and sets that the run's author had."""

    def __init__(self, workspace: Workspace, view: Json) -> None:
        super().__init__(workspace.db)
        self._renamed: dict[str, str] = view["renamed"]
        self._members = {(m["name"], m["user"]): m["profile"] for m in view["sets"]}

    def find(self, profile_id: str) -> Profile | None:
        # Policies are found by their profile's id, so it keeps the one that its author knew.
        found = super().find(self._renamed.get(profile_id, profile_id))
        return found and replace(found, id=profile_id)

    def find_policy(self, policy_id: str) -> Policy | None:
        return super().find_policy(self._renamed.get(policy_id, policy_id))

    def keep_policy(self, policy: Policy) -> Policy:
        """Store a policy, unless it is for a renamed profile: it would pass as ours."""
        return policy if policy.profile in self._renamed else super().keep_policy(policy)

    def member(self, dataset: str, name: str, user: str) -> Profile | None:
        if (name, user) in self._members:
            return self.find(self._members[name, user])
        return super().member(dataset, name, user)


class _TheirCalls(StoredCalls):
    """The call log, looked up by the keys that the run's author had."""

    def __init__(self, workspace: Workspace, renamed: dict[str, str]) -> None:
        super().__init__(workspace.db)
        self._renamed = renamed

    def get(self, key: str) -> Call | None:
        return super().get(self._renamed.get(key, key))
