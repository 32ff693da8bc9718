"""Exporting an audit's reviews with its run file, and importing them."""

from dataclasses import dataclass
from itertools import groupby

from ...runs.run import Run
from ..reviews import Review, StoredReviews, is_engines_set, reviewed_set
from ..workspace import Workspace

REVIEWS = "reviews"  # the kind of document in a run file


@dataclass(frozen=True)
class CarriedReviews:
    """The reviews in a run file. `engine` built the profiles that were reviewed."""

    engine: str = ""
    reviews: tuple[Review, ...] = ()

    @property
    def versions(self) -> list[str]:
        """The ids of the profiles before and after each review."""
        return [version for review in self.reviews for version in (review.before, review.after)]


def reviews_of(workspace: Workspace, run: Run) -> CarriedReviews:
    """Collect the reviews of an audit's users, undone ones included. Other runs have none."""
    if run.kind != "audit":
        return CarriedReviews()
    engine = run.summary.get("profile_engine", "")
    target = reviewed_set(run.settings.method, engine)
    if not target:
        return CarriedReviews()
    users = set(workspace.runs.unit_names(run.id))
    history = StoredReviews(workspace.db).history(run.dataset, target)
    return CarriedReviews(engine, tuple(review for review in history if review.user in users))


def adopt_reviews(workspace: Workspace, run: Run, carried: CarriedReviews) -> int:
    """Import the reviews that continue this workspace's own, and count those that do not.

    A user who was reviewed differently here, or has another profile here, is left unchanged.
    """
    left_out = 0
    by_user = sorted(carried.reviews, key=lambda review: review.user)
    for (target, user), group in groupby(by_user, lambda review: (review.target, review.user)):
        theirs = list(group)
        ours = StoredReviews(workspace.db).history(run.dataset, target, user)
        if _begins_with(ours, theirs):
            continue
        if _begins_with(theirs, ours) and _is_their_profile(workspace, run, theirs):
            _append(workspace, run, carried.engine, theirs, len(ours))
        else:
            left_out += len(theirs)
    return left_out


def _begins_with(history: list[Review], start: list[Review]) -> bool:
    def steps(reviews: list[Review]) -> list[tuple[str, bool]]:
        return [(review.after, review.undone) for review in reviews]

    return steps(history[: len(start)]) == steps(start)


def _is_their_profile(workspace: Workspace, run: Run, theirs: list[Review]) -> bool:
    """Check that the reviews are of the profile held here: two imported sets may share a name."""
    if is_engines_set(theirs[0].target):
        return True
    sql = "SELECT profile FROM profile_sets WHERE dataset = ? AND name = ? AND user = ?"
    with workspace.db.write() as db:
        row = db.execute(sql, [run.dataset, run.settings.method, theirs[0].user]).fetchone()
    return bool(row) and row[0] in CarriedReviews(reviews=tuple(theirs)).versions


def _append(workspace: Workspace, run: Run, engine: str, theirs: list[Review], known: int) -> None:
    """Store one user's reviews after the first `known`, and move the user to the latest version."""
    target = theirs[0].target
    user = theirs[0].user
    stored = StoredReviews(workspace.db)
    with workspace.db.write():
        stored.start_set(run.dataset, run.settings.method, target)
        for review in theirs[known:]:
            stored.add(run.dataset, engine, review)
        if in_force := [review for review in theirs if not review.undone]:
            stored.set_version(run.dataset, target, user, in_force[-1].after)
