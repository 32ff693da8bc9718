"""What a study is to do."""

from ..evaluation.spec import StudySpec

__all__ = ["StudySpec"]
