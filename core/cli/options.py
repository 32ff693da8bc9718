"""The options that several commands share and that are no run's settings, and their values."""

from collections.abc import Callable, Mapping
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

from typer import Argument, BadParameter, Option

from ..domain import EngineSpec, Json, TraitscopeError, choose, engine_kind
from ..domain.engines import EFFORTS

if TYPE_CHECKING:
    from ..datasets import Dataset

Options: TypeAlias = Mapping[str, tuple[Any, Any]]
"""A group of options: by its name, each one's annotation for Typer and its default."""

DEFAULT_DATASET = "movielens-small"

Out = Annotated[Path, Option("--out", dir_okay=False, help="The file to write.")]
Method = Annotated[str, Option(help="A method or a set. audited is apg with any reviews applied.")]
RunId = Annotated[str, Argument(metavar="ID", help="An id from `traitscope runs list`.")]
User = Annotated[
    str | None, Option("--user", help="The user's id. One person's history needs none.")
]
DatasetName = Annotated[str, Option("--dataset", help="A built-in or imported dataset.")]
Seed = Annotated[int, Option("--seed", help="Seeds every draw: the same seed, the same result.")]
Encoding = Annotated[
    str, Option(help="The file's encoding, such as cp1252 or shift_jis.", show_default="detected")
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON document.")]


def option(
    kind: Any, default: Any, group: str | None, about: str, *names: str, **settings: Any
) -> tuple[Any, Any]:
    """Make one entry of `Options`. `about` is its help, under the heading `group`."""
    return Annotated[kind, Option(*names, help=about, rich_help_panel=group, **settings)], default


ENGINE_GROUP = "Engine"
_ENGINE_HELP = "embedded, openai:MODEL, anthropic:MODEL or compatible:MODEL."
_SEND_REVIEWS = option(
    bool, False, ENGINE_GROUP, "Let users' review texts leave this machine.", "--send-reviews"
)
_FOR_EVERY_ENGINE: Options = {
    "base_url": option(
        str, "", ENGINE_GROUP, "The address of a compatible server.", show_default=False
    ),
    "max_tokens": option(int | None, None, ENGINE_GROUP, "Caps each reply's length.", min=16),
    "reasoning": option(
        str,
        "",
        ENGINE_GROUP,
        f"How hard a model thinks: {', '.join(EFFORTS)}.",
        show_default="the model's own",
    ),
    "send_reviews": _SEND_REVIEWS,
}
ENGINE: Options = {
    "engine": option(str, "embedded", ENGINE_GROUP, _ENGINE_HELP),
    **_FOR_EVERY_ENGINE,
}
ENGINES: Options = {
    "engine": option(
        list[str] | None,
        None,
        ENGINE_GROUP,
        f"{_ENGINE_HELP} Repeat to compare.",
        show_default="embedded",
    ),
    **_FOR_EVERY_ENGINE,
}
PROFILE_ENGINE: Options = {
    "profile_engine": option(
        str | None, None, ENGINE_GROUP, "Builds the profiles.", show_default="the agent's engine"
    )
}

_SPEND = "Money and time"
SPENDING: Options = {
    "concurrency": option(int, 8, _SPEND, "Model calls at once.", min=1, max=256),
    "max_cost": option(
        float | None, None, _SPEND, "Stop, resumably, within this many US dollars.", min=0
    ),
    "max_calls": option(
        int | None, None, _SPEND, "Stop, resumably, within this many calls.", min=0
    ),
    "no_cap": option(
        bool,
        False,
        _SPEND,
        "Lift the run's caps, and its default stop a quarter above the estimate.",
        "--no-cap",
    ),
    "send_reviews": _SEND_REVIEWS,
    "workers": option(
        int | None,
        None,
        _SPEND,
        "Processes for a run that calls no model. By default a long one takes every core.",
        min=1,
    ),
    "scheduler": option(
        str,
        "",
        _SPEND,
        "Send a run that calls no model to this Dask cluster.",
        metavar="ADDRESS",
        show_default=False,
    ),
    "batch": option(
        bool | None,
        None,
        _SPEND,
        "Use OpenAI's or Anthropic's batches: half price, in rounds of up to 24 hours.",
        "--batch/--no-batch",
        show_default="no; a resumed run goes on as it was",
    ),
    "dry_run": option(bool, False, _SPEND, "Print the estimate and stop.", "--dry-run"),
    "yes": option(bool, False, _SPEND, "Don't ask for confirmation.", "--yes", "-y"),
}


def taking(*groups: Options) -> Callable[[Any], Any]:
    """Give a command these groups of options. Its `**given` parameter receives their values."""

    def extend(command: Any) -> Any:
        *own, _ = signature(command).parameters.values()
        options = {name: entry for group in groups for name, entry in group.items()}
        shared = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
            for name, (annotation, default) in options.items()
        ]
        command.__signature__ = Signature([*own, *shared])
        return command

    return extend


def names(listed: str) -> tuple[str, ...]:
    """Split a comma-separated option into its distinct names."""
    stripped = (name.strip() for name in listed.split(","))
    return tuple(dict.fromkeys(filter(None, stripped)))


def user_of(dataset: "Dataset", given: str | None) -> str:
    """Give the user that `--user` names. One person's history needs none."""
    if given is not None:
        return given
    if not dataset.one_person:
        raise BadParameter(f"say which user of '{dataset.name}'.", param_hint="--user")
    return dataset.user_ids([0])[0]


def engine_named(name: str, given: Json) -> EngineSpec:
    """Make the engine of this name, with the options that all of a command's engines share.

    The address goes to `compatible` engines alone, so that no provider's key can follow it.
    """
    if given["reasoning"]:
        choose("reasoning effort", given["reasoning"], EFFORTS)
    kind = engine_kind(name)
    if kind and not kind.prompted:
        return EngineSpec(name)
    return EngineSpec(
        name,
        base_url=given["base_url"] if name.startswith("compatible:") else "",
        max_tokens=given["max_tokens"],
        reasoning=given["reasoning"],
        send_reviews=given["send_reviews"],
    )


def engines_from(
    given: Json, other: str | None
) -> tuple[tuple[EngineSpec, ...], EngineSpec | None]:
    """Make the engines that `--engine` names, and the `other` that a second option names."""
    named = given["engine"] or "embedded"
    listed = [named] if isinstance(named, str) else dict.fromkeys(named)
    engines = tuple(engine_named(name, given) for name in listed)
    second = engine_named(other, given) if other else None
    if given["base_url"] and not any(engine and engine.base_url for engine in (*engines, second)):
        raise TraitscopeError(
            "--base-url is for a compatible server: use --engine compatible:MODEL."
        )
    return engines, second


def engine_from(given: Json) -> EngineSpec:
    """Make the engine of a command that takes only one."""
    [engine], _ = engines_from(given, None)
    return engine
