"""The agents that browse in a simulation, for any method and engine."""

import threading
from collections.abc import Sequence
from functools import partial

from ...agents.browsing import (
    RULES_VERSION,
    Appraiser,
    Browser,
    Readiness,
    RuleBrowser,
    calibrate,
    yardstick,
)
from ...domain import CONTENT_FIELDS, Catalogue, Persona, digest, from_json, to_json
from ...engines import BrowsingEngine
from ...profiles import Agent, Method
from ...runs.context import RunContext
from ...runs.methods.agents import Agents
from ...tasks import visible_fields
from .spec import SimulationSpec

CONTROL = "none"


def shown_fields(spec: SimulationSpec, catalogue: Catalogue) -> tuple[str, ...]:
    """List the item fields that a page shows: by default, the content and the mean rating."""
    usual = [name for name in (*CONTENT_FIELDS, "rating") if name in catalogue.fields]
    wanted = usual if spec.profile.fields is None else spec.profile.fields
    return visible_fields(catalogue, "discrimination", wanted, spec.profile.hide_titles)


def agent_key(spec: SimulationSpec, user: str) -> str:
    """Make the key that seeds a user's agent. It names no arm, so like pages get like answers."""
    return digest(spec.seed, user)


class BrowsingAgents:
    """Makes the agents that browse for each user.

    A language model browses by itself, and needs only a persona for picking items. The embedded
    engine follows fixed rules of browsing, which also need a persona for rating and a calibration.
    """

    def __init__(self, spec: SimulationSpec, context: RunContext) -> None:
        self._spec = spec
        self._dataset = context.dataset
        self._documents = context.documents
        self._agents = Agents(context, spec.engine, spec.profile_engine, spec.profile, spec.seed)
        self.engine = engine = context.engine(spec.engine)
        self.fields = shown_fields(spec, self._dataset)
        self.tasks = ["discrimination"]
        if isinstance(engine, BrowsingEngine):
            context.depends_on("the prompts for browsing", engine.browsing_version)
        else:
            context.depends_on("the rules of browsing", RULES_VERSION)
            if self._dataset.scale:
                self.tasks.append("rating")
        self._lock = threading.Lock()

    def agents(self, user: str, method: str | Method) -> list[Agent]:
        """Make the user's agent for each of `tasks`. Raises `Unavailable` without a profile."""
        found = (self._agents.agent(user, method, task) for task in self.tasks)
        return [agent for agent in found if agent]

    def readiness(self) -> Readiness | None:
        """Get the calibration of how readily agents pick items. A language model needs none.

        It is computed once for a dataset, an engine and the fields shown, and then stored.
        """
        if isinstance(self.engine, BrowsingEngine):
            return None
        data = self._dataset
        documents = self._documents
        key = digest(
            data.fingerprint, data.n_users, self.engine.identity, self.fields, RULES_VERSION
        )
        with self._lock:
            stored = documents.get("readiness", key) or documents.keep(
                "readiness", key, to_json(calibrate(self.engine, data, self.fields), compact=False)
            )
        return from_json(Readiness, stored)

    def browser(
        self, user: str, personas: Sequence[Persona], readiness: Readiness | None
    ) -> Browser:
        """Make the function that reacts to each page for the user."""
        if isinstance(self.engine, BrowsingEngine):
            return partial(self.engine.browse, personas[0], key=agent_key(self._spec, user))
        others = yardstick(self._dataset, self.fields)
        appraiser = Appraiser(self.engine, self._dataset, others, personas[0], personas[-1])
        return RuleBrowser(appraiser, readiness or Readiness())
