"""What a study is to do, as it is stored with its run."""

from typing import Literal

from ...runs.scoring.design import DESIGN_OPTIONS, Design


class StudySpec(Design):
    """One of the paper's studies. With no `methods`, the study's own are used.

    `fair_test` keeps `contemporary` among the samplers of a study that varies them.
    """

    usage = f"study {{study}} {DESIGN_OPTIONS}"

    kind: Literal["study"] = "study"
    study: str = "position"
    fair_test: bool = True
