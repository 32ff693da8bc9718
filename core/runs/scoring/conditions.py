"""Conditions: the circumstances under which a scoring run tries every method."""

from dataclasses import dataclass, replace

from ...datasets import Dataset
from ...domain import Instance
from ...profiles import ProfileSettings
from ...tasks import Setting, make_instance
from .design import Design


@dataclass(frozen=True, slots=True)
class Condition:
    """A task's setting, with whatever a study varies in it. What is left empty comes from the spec.

    `position` is where the one real item is put among the candidates, counted from 1. `metrics` are
    those to report.
    """

    setting: Setting
    label: str = ""
    metrics: tuple[str, ...] = ()
    negatives: str = ""
    fields: tuple[str, ...] | None = None
    window: int | None = None
    position: int | None = None

    def instance(self, dataset: Dataset, spec: Design, user: str, run: int) -> Instance:
        """Make a user's question under this condition, for the repeat numbered `run`."""
        instance = make_instance(
            dataset,
            user,
            self.setting.task,
            run=run,
            seed=spec.seed,
            picks=self.setting.picks,
            size=self.setting.size,
            negatives=self.negatives or spec.negatives,
            fields=spec.profile.fields if self.fields is None else self.fields,
            hide_titles=spec.profile.hide_titles,
        )
        return _placed(instance, self.position) if self.position else instance

    def profile_settings(self, spec: Design, run: int) -> ProfileSettings:
        """Get the settings that profiles are built with, for the repeat numbered `run`."""
        changes = {}
        if self.window:  # standouts would give a short window what a long one has
            changes = {"window": self.window, "standouts": 0}
        if spec.rebuild and run:
            changes["seed"] = spec.profile.seed + run
        return spec.profile.model_copy(update=changes) if changes else spec.profile


def _placed(instance: Instance, position: int) -> Instance:
    """The same instance with its positive moved, and the others in their order."""
    question = instance.question
    [positive] = (item for item in question.candidates if item.id in instance.positives)
    others = [item for item in question.candidates if item is not positive]
    others.insert(position - 1, positive)
    return replace(instance, question=replace(question, candidates=tuple(others)))
