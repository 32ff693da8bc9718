"""Options that come as a group, so that each command names the group and not its members."""

from collections.abc import Callable, Mapping
from inspect import Parameter, Signature, signature
from typing import Any, TypeVar

from ..domain import EngineSpec, Json
from ..profiles import ProfileSettings
from . import options as o
from .running import Spending

Command = TypeVar("Command", bound=Callable[..., None])
Group = Mapping[str, tuple[object, object]]  # each option's annotation and default

_SERVER: Group = {
    "base_url": (o.BaseUrl, ""),
    "max_tokens": (o.MaxTokens, None),
    "reasoning": (o.Reasoning, ""),
    "prompts": (o.Prompts, None),
    "send_reviews": (o.SendReviews, False),
}
ENGINE: Group = {"engine": (o.OneEngine, "embedded"), **_SERVER}
ENGINES: Group = {"engine": (o.Engines, None), "profile_engine": (o.ProfileEngine, None), **_SERVER}
PROFILE: Group = {
    "seed": (o.Seed, 0),
    "window": (o.Window, None),
    "passes": (o.Passes, 3),
    "max_traits": (o.MaxTraits, 12),
    "path": (o.PathKind, "template"),
    "rule": (o.Rule, "placebo"),
    "probing": (o.Probing, None),
    "probes": (o.Probes, None),
    "max_probes": (o.MaxProbes, None),
    "placebo_runs": (o.PlaceboRuns, 5),
    "fields": (o.Fields, None),
    "hide_titles": (o.HideTitles, False),
}
SPENDING: Group = {
    "concurrency": (o.Concurrency, 8),
    "max_cost": (o.MaxCost, None),
    "max_calls": (o.MaxCalls, None),
    "no_cap": (o.NoCap, False),
    "send_reviews": (o.SendReviews, False),
    "workers": (o.Workers, None),
    "scheduler": (o.Scheduler, ""),
    "batch": (o.Batch, None),
    "dry_run": (o.DryRun, False),
    "yes": (o.Yes, False),
}


def taking(*groups: Group) -> Callable[[Command], Command]:
    """Show Typer the groups' options in place of a command's `**given`, which receives them."""

    def extend(command: Any) -> Any:
        *own, _ = signature(command).parameters.values()
        options = {name: option for group in groups for name, option in group.items()}
        shared = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
            for name, (annotation, default) in options.items()
        ]
        command.__signature__ = Signature([*own, *shared])
        return command

    return extend


def server_from(given: Json) -> tuple[Any, ...]:
    """What `engine_specs` takes after the engines' names."""
    return tuple(given[name] for name in _SERVER)


def engine_from(given: Json) -> EngineSpec:
    [engine], _ = o.engine_specs([given["engine"]], None, *server_from(given))
    return engine


def settings_from(given: Json) -> ProfileSettings:
    named = {name: given[name] for name in PROFILE if given[name] is not None}
    return ProfileSettings.model_validate(named | {"fields": o.field_names(given["fields"])})


def spending_from(given: Json) -> Spending:
    return Spending(**{name: given[name] for name in SPENDING})
