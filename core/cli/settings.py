"""Turning the values of a command's options into a spec.

An option whose value is None leaves its setting at the spec's default.
"""

from typing import Literal, get_args, get_origin

from pydantic import BaseModel

from ..datasets import Dataset, ReadOptions
from ..domain import FIELDS, EngineSpec, Json, TraitscopeError, choose
from ..profiles import ProfileSettings
from ..runs.cohort import Period, Rule, UserList, read_cohort
from ..runs.methods.own_methods import add_profile_file, is_file, is_function, load_function
from ..runs.spec import RunSpec
from ..workspace import Workspace
from ..workspace.cohorts import cohort_of_run
from . import options as o
from .output import note
from .reading import reading_from
from .spec_options import type_of


def settings_from(given: Json) -> ProfileSettings:
    """Make the profile settings from the values of the `PROFILE` options."""
    values = _values(ProfileSettings, given)
    if given.get("profile_seed") is not None:
        values["seed"] = given["profile_seed"]
    for name in values.get("fields", ()):
        choose("field", name, FIELDS)
    return ProfileSettings.model_validate(values)


def spec_values(
    spec_class: type[RunSpec], given: Json, workspace: Workspace, dataset: Dataset | None
) -> Json:
    """Read a spec's fields from its options, loading any file or function that they name."""
    fields, values = spec_class.model_fields, _values(spec_class, given)
    for name in ("methods", "tasks"):
        if values.get(name) == ():
            raise TraitscopeError(f"--{name} needs at least one name.")
    values |= _engines(spec_class, given)
    if "cohort" in values:
        several = bool({"arms", "file"} & set(fields))
        values["cohort"] = _cohort(workspace, values["cohort"], reading_from(given), several)
    if dataset and "method" in values:
        values["method"] = _loaded_method(workspace, dataset, values["method"])
    if dataset and "methods" in values:
        values["methods"] = [_loaded_method(workspace, dataset, one) for one in values["methods"]]
    if "profile" in fields:
        values["profile"] = settings_from(given)
    return values


def _values(model: type[BaseModel], given: Json) -> Json:
    """Collect the values that were given for a model's fields, with lists split."""
    values = {}
    for name, field in model.model_fields.items():
        value, kind = given.get(name), type_of(field)
        if value is None or field.description is None:
            continue
        if get_origin(kind) is Literal:
            choose(name, value, get_args(kind))
        values[name] = o.names(value) if get_origin(kind) is tuple else value
    return values


def _engines(spec_class: type[RunSpec], given: Json) -> Json:
    """Make the spec's engines: those of `--engine`, and any that has an option of its own."""
    fields = spec_class.model_fields
    others = [name for name in fields if name != "engine" and type_of(fields[name]) is EngineSpec]
    other = next((name for name in others if given[name]), None)
    engines, second = o.engines_from(given, given[other] if other else None)
    values: Json = {other: second} if other else {}
    if "engines" in fields:
        values["engines"] = engines
    elif "engine" in fields:
        values["engine"] = engines[0]
    return values


def _cohort(
    workspace: Workspace, given: str, options: ReadOptions, several: bool
) -> Rule | Period | UserList:
    """Read `--cohort`: a rule, a period, a file of ids, or a stored run or its segment.

    The `options` are for its file or, in a command that takes `several`, for any of them.
    """
    if given.startswith("run:"):
        return cohort_of_run(workspace, given.removeprefix("run:"))
    if not given.startswith("segment:"):
        return read_cohort(given, options, several=several)
    from ..experiments.segments.stored import segment_cohort

    return segment_cohort(workspace, given)


def _loaded_method(workspace: Workspace, dataset: Dataset, method: str) -> str:
    """Load a method's function or file, if it is one, and return the name that the run uses."""
    if method in workspace.profiles.set_names(dataset.fingerprint):
        return method
    if is_function(method):
        return load_function(method)
    if is_file(method):
        with workspace.db.write():
            return add_profile_file(workspace.lab(dataset), method, note)
    return method
