"""The settings of a study."""

from typing import Annotated, Literal

from pydantic import Field

from ...domain.settings import Flag
from ...runs.scoring.design import Design, FairTest


class StudySpec(Design):
    """The settings of one of the paper's studies. With no `methods`, the study's own are used.

    `fair_test` keeps `contemporary` among the samplers of a study that varies them.
    """

    kind: Literal["study"] = "study"
    study: Annotated[str, Flag(argument=True, names=("NAME",))] = Field(
        default="position",
        description="position, popularity, history, passes, priors, backbones or variability.",
    )
    fair_test: FairTest = True
