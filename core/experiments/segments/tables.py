"""Segments as tables."""

from collections.abc import Sequence

import pandas as pd

from .results import Hallmark, SegmentsSummary


def segments_table(summary: SegmentsSummary) -> pd.DataFrame:
    """List the segments, leaving out the columns that none of them has."""
    rows = [
        {
            "Id": segment.id,
            "Segment": segment.name,
            "Users": len(segment.users),
            "Agents find": str(segment.score) if segment.score else None,
            "Stability": None if segment.stability is None else f"{segment.stability:.2f}",
            "Typical user": segment.users[0],
            "Set apart by": "; ".join(segment.traits[:3]),
        }
        for segment in summary.segments
    ]
    return pd.DataFrame(rows).dropna(axis="columns", how="all").fillna("–")


def members_table(summary: SegmentsSummary) -> pd.DataFrame:
    """List every user with their segment, their agent's score and their first trait."""
    points = {point.user: point for point in summary.points}
    rows = [
        (user, segment.name, points[user].score, points[user].trait)
        for segment in summary.segments
        for user in segment.users
    ]
    return pd.DataFrame(rows, columns=["User", "Segment", "Agent finds", "First trait"])


def marks_table(marks: Sequence[Hallmark], heading: str) -> pd.DataFrame:
    """List what sets a segment apart, with its share of the members and of the others."""
    rows = [(mark.label, f"{mark.inside:.0%}", f"{mark.outside:.0%}") for mark in marks]
    return pd.DataFrame(rows, columns=[heading, "Members", "Others"])
