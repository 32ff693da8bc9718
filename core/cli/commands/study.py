"""`traitscope study`: one of the paper's studies, or the study of rating variability."""

from typing import Any

from ...domain import TraitscopeError, choose
from ...experiments.studies.designs import STUDIES
from ...experiments.studies.spec import StudySpec
from ...experiments.variability.spec import VariabilitySpec
from ..options import taking
from ..spec_options import options_of_spec
from ..starting import start_run


@taking(options_of_spec(StudySpec))
def study(**given: Any) -> None:
    """Vary one thing, such as position, popularity or history length, and see what it does."""
    name = choose("study", given["study"], (*STUDIES, "variability"))
    if given["fair_test"] is not None and name != "popularity":
        raise TraitscopeError("--fair-test does not apply to this study. Try --negatives.")
    if name != "variability":
        start_run(StudySpec, given)
        return
    for setting in StudySpec.model_fields.keys() - VariabilitySpec.model_fields.keys() - {"study"}:
        if given[setting] not in (None, StudySpec.model_fields[setting].default):
            raise TraitscopeError(f"--{setting} does not apply to this study.")
    start_run(VariabilitySpec, given)
