"""A stored audit as a queue of traits to review, and starting an audit that costs nothing."""

from collections.abc import Sequence
from functools import cached_property

from ...datasets import Dataset
from ...domain import Event, Profile, Trait, TraitscopeError
from ...profiles import AUDITED
from ...workspace.methods import Methods
from ...workspace.reviews import Action, Review, is_engines_set, reviewed_set
from ...workspace.storage.runs import Run
from ...workspace.workspace import REPLAY, Workspace
from ..evaluation.spec import EvaluationSpec
from .checks import CHECKS
from .checks.sensitive import personal_guess
from .claims import ClaimReader
from .results import AuditSummary, CohortTrait
from .reviews import Reviews
from .spec import AuditSpec

NOT_REVIEWED = "A named method's profiles are not reviewed: edit the method to change them."


class ReviewQueue:
    """An audit's findings, and the reviews that had been made when the queue was opened.

    `target` is the set that holds the reviewed versions. A baseline has none, and nor has a
    named method, whose profiles follow its file.
    """

    def __init__(
        self, workspace: Workspace, dataset: Dataset, run: Run, summary: AuditSummary
    ) -> None:
        self.workspace = workspace
        self.dataset = dataset
        self.run = run
        self.summary = summary
        self.spec = AuditSpec.model_validate(run.spec)
        self.named = self.spec.method in Methods(workspace).of_run(run.id)
        target = reviewed_set(self.spec.method, summary.profile_engine)
        self.target = target if target and not self.named else ""
        self._reviews = Reviews(workspace)
        self.history = self._reviews.history(run.dataset, self.target)
        self.in_force = [review for review in self.history if not review.undone]
        self._by_trait = {(each.user, each.trait, each.text): each for each in self.in_force}

    def review_of(self, trait: CohortTrait) -> Review | None:
        """Find the review of this exact wording. A rewrite that a later audit flags has none."""
        return self._by_trait.get((trait.user, trait.trait, trait.text))

    @cached_property
    def waiting(self) -> list[CohortTrait]:
        """The flagged traits that have not been reviewed, worst first."""
        return [trait for trait in self.summary.flagged if not self.review_of(trait)]

    def original(self, trait: CohortTrait) -> Trait:
        """Look the trait up in the profile that was audited."""
        return next(known for known in self._profile(trait).traits if known.id == trait.trait)

    def evidence(self, trait: CohortTrait) -> list[Event]:
        """List the events behind the worst flag that has any, or else those the trait cites."""
        events = {event.item.id: event for event in self.dataset.history(trait.user).train}
        items = next((f.items for f in trait.flags if f.items), self.original(trait).evidence)
        return [events[item] for item in items if item in events]

    def judge(self, trait: CohortTrait, action: Action, text: str, note: str = "") -> Profile:
        """Review a trait. `text` is its wording as the reviewer left it."""
        if self.named:
            raise TraitscopeError(NOT_REVIEWED)
        if action == "accept" and text.split() != trait.text.split():
            raise TraitscopeError("The wording was changed: click Rewrite to keep the change.")
        return self._reviews.review(
            self._profile(trait), trait.trait, action, text=text, note=note, method=self.spec.method
        )

    def objection(self, text: str) -> str | None:
        """Say what is wrong with a rewrite, if its words alone show it: a personal guess."""
        return personal_guess(text, ClaimReader(self.workspace.lab(self.dataset).reader))

    def flagged_only(self, check: str) -> Sequence[CohortTrait]:
        """List the waiting traits whose only flag is this check's, unless it is a serious one."""
        if CHECKS[check].serious or not self.target:
            return []
        return [trait for trait in self.waiting if trait.has(check) and len(trait.flags) == 1]

    def accept_all(self, check: str) -> None:
        """Accept all of `flagged_only(check)` or, if one is refused, none."""
        note = f"With all flagged “{CHECKS[check].label}” alone."
        with self.workspace.db.write():
            for trait in self.flagged_only(check):
                self.judge(trait, "accept", trait.text, note)

    def is_current(self, user: str) -> bool:
        """Tell whether the user's reviews are as they were when the queue was opened."""
        then = [review for review in self.history if review.user == user]
        return then == self._reviews.history(self.run.dataset, self.target, user)

    def undo(self, user: str) -> Review:
        """Undo the user's latest review."""
        return self._reviews.undo(self.run.dataset, self.target, user)

    def comparison(self) -> EvaluationSpec:
        """Specify an evaluation of these users' original and reviewed profiles, in that order."""
        imported = (self.target.removesuffix(f"-{AUDITED}"), self.target)
        return EvaluationSpec(
            methods=("apg", AUDITED) if is_engines_set(self.target) else imported,
            users=self.spec.users,
            cohort=self.spec.cohort,
            seed=self.spec.profile.seed,
            engines=(self.spec.engine,),
            profile=self.spec.profile,
        )

    def reviewed_profiles(self) -> list[Profile]:
        """List the cohort's profiles, with the reviewed version in place of any that has one."""
        store = self.workspace.profiles
        ids = {trait.user: trait.profile for trait in self.summary.traits}
        ids |= store.members(self.run.dataset, self.target)
        return list(filter(None, map(store.find, ids.values())))

    def _profile(self, trait: CohortTrait) -> Profile:
        profile = self.workspace.profiles.find(trait.profile)
        if profile is None:
            raise TraitscopeError(f"User {trait.user}'s profile is not in this workspace.")
        return profile


def start_free_audit(workspace: Workspace, spec: AuditSpec, dataset: Dataset) -> Run | None:
    """Start the audit in the background, unless it needs a model call that is not stored.

    A demo starts none: it would change what every other visitor sees.
    """
    engine = spec.engine
    if workspace.demo or (engine.paid and workspace.estimate(spec, dataset).most_calls):
        return None
    known = engine.name in (listed.name for listed in workspace.engines.list())
    run = workspace.start(spec, dataset, limits=REPLAY)
    if engine.paid and not known:  # starting lists the engine, but it may be a colleague's server
        workspace.engines.remove(engine.name)
    return run
