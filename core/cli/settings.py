"""Turning a spec's fields into a command's options, and the options' values into a spec.

An option whose value is None leaves its setting at the spec's default.
"""

from inspect import Parameter
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from typer import Argument

from ..datasets import Dataset, ReadOptions
from ..domain import FIELDS, EngineSpec, Json, TraitscopeError, choose
from ..domain.settings import bounds_of, flag_name, flag_of
from ..profiles import ProfileSettings
from ..runs.cohort import Rule, UserList, read_cohort
from ..runs.methods.own_methods import add_profile_file, is_file, is_function, load_function
from ..runs.spec import RunSpec
from ..workspace import Workspace
from . import options as o
from .output import note
from .reading import reading_from, reading_options

_PROFILE_GROUP = "Profile"


def options_of_fields(model: type[BaseModel], group: str | None = None) -> o.Options:
    """Make an option, or an argument, of each of the model's fields that has a description."""
    return {
        name: _option(name, field, group)
        for name, field in model.model_fields.items()
        if field.description is not None
    }


def options_of_spec(spec_class: type[RunSpec]) -> o.Options:
    """List all the options of a command that starts a run with such a spec."""
    fields = spec_class.model_fields
    options = dict(options_of_fields(spec_class))
    options["as_json"] = (o.AsJson, False)
    options |= o.ENGINES if "engines" in fields else o.ENGINE
    if spec_class.uses_dataset():
        options["dataset"] = (o.DatasetName, o.DEFAULT_DATASET)
        options |= {name: entry for name, entry in PROFILE.items() if name not in options}
    if spec_class.uses_dataset() and "seed" in fields:
        options["profile_seed"] = o.option(
            int | None, None, _PROFILE_GROUP, "Seeds the profiles alone.", show_default="--seed"
        )
    if "cohort" in options:
        options |= reading_options()
    return {**options, **o.SPENDING}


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


def _option(name: str, field: FieldInfo, group: str | None) -> tuple[Any, Any]:
    flag, about, kind = flag_of(field), field.description or "", _type_of(field)
    if flag.argument:
        return Annotated[str, Argument(help=about, metavar=flag.names[0])], Parameter.empty
    spellings = flag.names or (flag_name(name, field),)
    default, settings = None, _default_help(field)
    if type(field.default) in (int, float, str) and not flag.default_help:
        default, settings = field.default, {}
    if kind in (int, float):
        settings["min"], settings["max"] = bounds_of(field)
    elif kind is bool and field.default and not flag.names:
        spellings = (f"{spellings[0]}/--no-{spellings[0].removeprefix('--')}",)
    elif kind is EngineSpec:
        group = o.ENGINE_GROUP
    typed = kind if kind in (int, float, bool) else str
    return o.option(typed | None, default, flag.group or group, about, *spellings, **settings)


def _type_of(field: FieldInfo) -> Any:
    """Give the type of a field's value, leaving aside that it may be None."""
    if get_origin(field.annotation) in (Union, UnionType):
        others = [kind for kind in get_args(field.annotation) if kind is not NoneType]
        if len(others) == 1:
            return others[0]
    return field.annotation


def _default_help(field: FieldInfo) -> Json:
    """Give Typer the words for a default that the option itself does not hold."""
    default = field.default
    if words := flag_of(field).default_help:
        return {"show_default": words.format(default)}
    if default is True:
        return {"show_default": "yes"}
    if default and isinstance(default, tuple):
        return {"show_default": ",".join(default)}
    if isinstance(default, EngineSpec):
        return {"show_default": default.name}
    return {"show_default": False}


def _values(model: type[BaseModel], given: Json) -> Json:
    """Collect the values that were given for a model's fields, with lists split."""
    values = {}
    for name, field in model.model_fields.items():
        value, kind = given.get(name), _type_of(field)
        if value is None or field.description is None:
            continue
        if get_origin(kind) is Literal:
            choose(name, value, get_args(kind))
        values[name] = o.names(value) if get_origin(kind) is tuple else value
    return values


def _engines(spec_class: type[RunSpec], given: Json) -> Json:
    """Make the spec's engines: those of `--engine`, and any that has an option of its own."""
    fields = spec_class.model_fields
    others = [name for name in fields if name != "engine" and _type_of(fields[name]) is EngineSpec]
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
) -> Rule | UserList:
    """Read `--cohort`: a rule, a file of ids, or a segment of a stored run.

    The `options` are for its file or, in a command that takes `several`, for any of them.
    """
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


PROFILE = options_of_fields(ProfileSettings, _PROFILE_GROUP)
"""The options of the profile settings."""
