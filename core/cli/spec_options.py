"""Turning a spec's fields into a command's options. `settings.py` reads their values back."""

from inspect import Parameter
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from typer import Argument

from ..domain import EngineSpec, Json
from ..domain.settings import bounds_of, flag_name, flag_of
from ..profiles import ProfileSettings
from ..runs.spec import RunSpec
from . import options as o
from .reading import reading_options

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


def _option(name: str, field: FieldInfo, group: str | None) -> tuple[Any, Any]:
    flag, about, kind = flag_of(field), field.description or "", type_of(field)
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


def type_of(field: FieldInfo) -> Any:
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


PROFILE = options_of_fields(ProfileSettings, _PROFILE_GROUP)
"""The options of the profile settings."""
