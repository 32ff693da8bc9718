"""An audit's reviews, into its run file and out of it."""

from dataclasses import dataclass, replace
from itertools import groupby

from ...domain import to_json
from ...runs.run import Run
from ..reviews import Review, Reviews, reviewed_set
from ..storage.database import encode
from ..workspace import Workspace

REVIEWS = "reviews"  # the kind of document in a run file


@dataclass(frozen=True)
class CarriedReviews:
    """`engine` made the profiles that were reviewed."""

    engine: str = ""
    reviews: tuple[Review, ...] = ()

    @property
    def versions(self) -> list[str]:
        return [version for made in self.reviews for version in (made.before, made.after)]


def reviews_of(workspace: Workspace, run: Run) -> CarriedReviews:
    """The reviews of an audit's users, undone ones included. Other kinds of run have none."""
    engine = run.summary.get("profile_engine", "")
    target = run.kind == "audit" and reviewed_set(run.settings.method, engine)
    if not target:
        return CarriedReviews()
    users = set(workspace.runs.unit_names(run.id))
    history = Reviews(workspace).history(run.dataset, target)
    return CarriedReviews(engine, tuple(made for made in history if made.user in users))


def adopt_reviews(workspace: Workspace, run: Run, carried: CarriedReviews) -> int:
    """Add the reviews that follow on from what is here, and count those that do not.

    A user whom the receiver has reviewed otherwise, or has another profile of, stays as they are.
    """
    left_out = 0
    by_user = sorted(carried.reviews, key=lambda made: made.user)
    for (target, user), group in groupby(by_user, lambda made: (made.target, made.user)):
        theirs, ours = list(group), Reviews(workspace).history(run.dataset, target, user)
        if _steps(theirs) == _steps(ours)[: len(theirs)]:
            continue
        if _steps(ours) == _steps(theirs)[: len(ours)] and _is_their_profile(
            workspace, run, theirs
        ):
            _append(workspace, run, carried.engine, theirs, len(ours))
        else:
            left_out += len(theirs)
    return left_out


def _steps(reviews: list[Review]) -> list[tuple[str, bool]]:
    return [(made.after, made.undone) for made in reviews]


def _is_their_profile(workspace: Workspace, run: Run, theirs: list[Review]) -> bool:
    """An imported set of the same name may be the receiver's own, with other profiles."""
    if ":" in theirs[0].target:
        return True
    sql = "SELECT profile FROM profile_sets WHERE dataset = ? AND name = ? AND user = ?"
    with workspace.db.write() as db:
        row = db.execute(sql, [run.dataset, run.settings.method, theirs[0].user]).fetchone()
    return bool(row) and row[0] in CarriedReviews(reviews=tuple(theirs)).versions


def _append(workspace: Workspace, run: Run, engine: str, theirs: list[Review], known: int) -> None:
    target, user = theirs[0].target, theirs[0].user
    with workspace.db.write() as db:
        Reviews(workspace).start_set(run.dataset, run.settings.method, target)
        for made in theirs[known:]:
            body = encode(to_json(replace(made, id=0)))
            row = [run.dataset, user, engine, made.after, made.created, body]
            db.execute("INSERT INTO reviews VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)
        if standing := [made for made in theirs if not made.undone]:
            row = [run.dataset, target, user, standing[-1].after]
            db.execute("REPLACE INTO profile_sets VALUES (?, ?, ?, ?)", row)
