"""Segments in plain words."""

from ...domain import method_name
from ...domain.wording import count
from ...runs.scoring.wording import other_candidates
from .grouping import UNPLACED
from .results import SegmentsSummary


def verdict(summary: SegmentsSummary) -> str:
    """Say whether the users form segments, and whether agents do better on some than on others."""
    users = len(summary.points)
    structure = summary.structure
    placed = [segment for segment in summary.segments if segment.id != UNPLACED]
    if structure.verdict == "untested":
        return (
            f"Among {count(users, 'user')}, too few share a taste to form segments. Try more users."
        )
    if not structure.real:
        return (
            f"There is no real structure among these {users:,} users: their tastes do not fall "
            f"into a few groups. The {len(placed)} segments here are only one way to cut them."
        )
    kinds = "clear" if structure.verdict == "clear" else "overlapping"
    said = (
        f"These {users:,} users form {len(placed)} {kinds} segments. The largest is "
        f"“{placed[0].name}” ({len(placed[0].users) / users:.0%})."
    )
    if not summary.test:
        return said
    if not summary.test.differs:
        return f"{said} No segment's agents do clearly better than another's."
    scored = [(s.score.mean, s.name) for s in summary.segments if s.score and s.score.users > 1]
    (least, worst) = min(scored)
    (most, best) = max(scored)
    return (
        f"{said} Agents find {most:.0%} of the real next choices of “{best}”, but {least:.0%} "
        f"for “{worst}”; guessing finds {summary.test.picks / summary.test.size:.0%}."
    )


def stability_note(summary: SegmentsSummary) -> str:
    """Say how well the segments hold up under resampling, and how much they explain."""
    found = summary.structure
    if found.verdict == "untested":
        return ""
    return (
        f"Stability is {found.stability:.2f} ({found.stability_low:.2f}–"
        f"{found.stability_high:.2f}) over {found.trials} resamples of the users, where 1 is the "
        f"same segments every time and 0 is chance. They explain {found.explained:.0%} of the "
        f"differences in taste; with tastes shuffled, segments explain {found.shuffled:.0%}."
    )


def score_note(summary: SegmentsSummary) -> str:
    """Say what the segments' scores measure."""
    if not (test := summary.test):
        return "This run asked its agents to pick no items, so the segments have no scores."
    among = other_candidates(test.negatives, test.dated)
    unusable = f" {test.invalid:,} unusable answers count as misses." if test.invalid else ""
    return (
        f"Each agent ({test.engine}) picks {test.picks} of {test.size}: what its user really "
        f"chose next, among {among}. Over {count(test.overall.users, 'user')} "
        f"they find {test.overall}, with a 95% interval.{unusable}"
    )


def source_note(summary: SegmentsSummary) -> str:
    """Say whose profiles were grouped."""
    lost = f" {summary.unprofiled:,} more got no usable profile." if summary.unprofiled else ""
    return (
        f"Grouped by the {method_name(summary.method)} profiles of {len(summary.points):,} of "
        f"{count(summary.total, 'user')}, and by nothing that they chose later.{lost}"
    )
