"""Accepting, rejecting and rewriting traits. Each review makes a new version of the profile."""

import time
from dataclasses import replace

from ...domain import Dropped, Policy, Profile, Trait, TraitscopeError, choose, digest
from ...profiles import METHODS
from ...tasks import TASKS
from ...workspace.reviews import Action, Review, StoredReviews, is_engines_set, reviewed_set
from ...workspace.workspace import Workspace

PAST_TENSE = {"accept": "Accepted", "reject": "Rejected", "rewrite": "Rewrote"}
_MOST_CHARACTERS = 1_000


class Reviews:
    """Makes, lists and undoes a workspace's reviews of traits.

    A stored profile never changes, so building it again cannot discard a review.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._profiles = workspace.profiles
        self._stored = StoredReviews(workspace.db)

    def review(
        self,
        profile: Profile,
        trait: str,
        action: Action,
        *,
        text: str = "",
        note: str = "",
        method: str = "apg",
    ) -> Profile:
        """Accept, reject or rewrite the trait with this id, and return the new version.

        It applies on top of the user's earlier reviews. `text` is the new wording of a rewrite.
        """
        self._workspace.forbid_in_demo("Reviewing a profile")
        choose("action", action, PAST_TENSE)
        traits = {known.id: known for known in profile.traits}
        seen = traits[choose("trait", trait, traits)]
        text = " ".join(text.split()) if action == "rewrite" else ""
        note = note.strip()
        _check_wording(seen, action, text, note)
        target = reviewed_set(method, profile.engine)
        if target is None:
            raise TraitscopeError(f"'{method}' is a baseline, and stays as its authors define it.")
        with self._workspace.db.write():
            if in_force := self._in_force(profile.dataset, target, profile.user):
                last = in_force[-1]
                last_request = (last.action, last.trait, last.text, last.new_text, last.note)
                if last_request == (action, trait, seen.text, text, note):  # a double click
                    return self._profiles.find(last.after) or profile
            self._stored.start_set(profile.dataset, method, target)
            latest = self._profiles.member(profile.dataset, target, profile.user)
            before = latest or self._profiles.keep(profile)
            if seen not in before.traits:
                raise TraitscopeError(
                    f"User {profile.user}'s reviewed profile no longer has the trait "
                    f"“{seen.text}”. Audit it again, or undo its reviews."
                )
            after = _revised(before, seen, action, text, note)
            self._profiles.assign(target, after)
            if method not in METHODS:
                self._copy_policies(before, after, trait, action)
            review = Review(
                user=profile.user,
                target=target,
                action=action,
                trait=trait,
                text=seen.text,
                before=before.id,
                after=after.id,
                new_text=text,
                note=note,
                created=time.time(),
            )
            self._stored.add(profile.dataset, profile.engine, review)
        return after

    def undo(self, dataset: str, target: str, user: str) -> Review:
        """Undo the user's latest review that is still in force, and return it."""
        self._workspace.forbid_in_demo("Undoing a review")
        with self._workspace.db.write():
            in_force = self._in_force(dataset, target, user)
            if not in_force:
                raise TraitscopeError(f"User {user} has no review to undo.")
            last = replace(in_force[-1], undone=True)
            self._stored.update(last)
            if len(in_force) == 1 and is_engines_set(target):
                # With no review left, `audited` follows the profile's settings again.
                self._stored.remove_version(dataset, target, user)
            else:
                self._stored.set_version(dataset, target, user, last.before)
        return last

    def history(self, dataset: str, target: str, user: str | None = None) -> list[Review]:
        """List the reviews behind the set `target`, oldest first. `dataset` is a fingerprint."""
        return self._stored.history(dataset, target, user)

    def _in_force(self, dataset: str, target: str, user: str) -> list[Review]:
        return [review for review in self.history(dataset, target, user) if not review.undone]

    def _copy_policies(self, before: Profile, after: Profile, trait: str, action: Action) -> None:
        """Give a reviewed version the policies of an imported profile, which are never rebuilt."""
        for task in TASKS:
            policy = self._profiles.policy_of(before.id, task)
            if policy is None:
                continue
            key = digest(policy.id, after.id)
            if action != "accept":
                policy = _without_tests_of(policy, trait, rewritten=action == "rewrite")
            self._profiles.keep_policy(replace(policy, id=key, profile=after.id))


def _without_tests_of(policy: Policy, trait: str, rewritten: bool) -> Policy:
    """Drop what a policy learnt about a trait. A rewritten one is untested, so joins every step."""
    attached = {}
    for step, ids in policy.attached.items():
        others = tuple(other for other in ids if other != trait)
        attached[step] = (*others, trait) if rewritten else others
    return replace(
        policy,
        attached=attached,
        attributions=tuple(cell for cell in policy.attributions if cell.trait != trait),
        counterfactuals=tuple(test for test in policy.counterfactuals if test.trait != trait),
    )


def _check_wording(trait: Trait, action: Action, text: str, note: str) -> None:
    if action == "rewrite" and text in ("", trait.text):
        raise TraitscopeError("A rewrite needs new words for the trait.")
    if max(len(text), len(note)) > _MOST_CHARACTERS:
        raise TraitscopeError(
            f"A trait or a note may have {_MOST_CHARACTERS:,} characters at most."
        )


def _revised(profile: Profile, trait: Trait, action: Action, text: str, note: str) -> Profile:
    """Make the version of the profile that follows from one review."""
    traits = profile.traits
    dropped = profile.dropped
    change = f"{PAST_TENSE[action]} “{trait.text}”"
    if action == "rewrite":
        traits = tuple(replace(each, text=text) if each == trait else each for each in traits)
        change += f" as “{text}”"
    elif action == "reject":
        traits = tuple(each for each in traits if each != trait)
        reason = f"Rejected in review: {note}" if note else "Rejected in review."
        dropped += tuple(Dropped(raw, reason) for raw in trait.merged_from)
    return replace(
        profile,
        id=digest(profile.id, trait.id, action, text, note),
        traits=traits,
        dropped=dropped,
        parent=profile.id,
        note=f"{change}: {note}" if note else change,
    )
