"""The options that several commands share, and the values they stand for."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from ..domain import FIELDS, EngineSpec, TraitscopeError, choose, engine_kind
from ..domain.engines import EFFORTS, PROMPT_VERSIONS

if TYPE_CHECKING:
    from ..datasets import Dataset

DEFAULT_DATASET = "movielens-small"

_ENGINE = "Engine"
_PROFILE = "Profile"
_SPEND = "Money and time"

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

_ENGINE_HELP = "embedded, openai:MODEL, anthropic:MODEL or compatible:MODEL."
OneEngine = Annotated[str, Option("--engine", help=_ENGINE_HELP, rich_help_panel=_ENGINE)]
Engines = Annotated[
    list[str] | None,
    Option(
        "--engine",
        help=f"{_ENGINE_HELP} Repeat to compare.",
        show_default="embedded",
        rich_help_panel=_ENGINE,
    ),
]
ProfileEngine = Annotated[
    str | None,
    Option(
        "--profile-engine",
        help="Builds the profiles.",
        show_default="the agent's engine",
        rich_help_panel=_ENGINE,
    ),
]
BaseUrl = Annotated[
    str,
    Option(
        "--base-url",
        help="The address of a compatible server.",
        show_default=False,
        rich_help_panel=_ENGINE,
    ),
]
MaxTokens = Annotated[
    int | None,
    Option("--max-tokens", min=16, help="Caps each reply's length.", rich_help_panel=_ENGINE),
]
Reasoning = Annotated[
    str,
    Option(
        "--reasoning",
        help=f"How hard a model thinks: {', '.join(EFFORTS)}.",
        show_default="the model's own",
        rich_help_panel=_ENGINE,
    ),
]
Prompts = Annotated[
    int | None,
    Option(
        "--prompts",
        min=1,
        max=PROMPT_VERSIONS[-1],
        help="The version of a model's prompts.",
        show_default="the latest",
        rich_help_panel=_ENGINE,
    ),
]

Window = Annotated[
    int | None,
    Option(
        "--window",
        min=1,
        max=500,
        help="Latest training events to read.",
        show_default="15; for one person's history, 200",
        rich_help_panel=_PROFILE,
    ),
]
Passes = Annotated[
    int, Option("--passes", min=1, max=10, help="Extraction passes.", rich_help_panel=_PROFILE)
]
MaxTraits = Annotated[
    int,
    Option("--max-traits", min=1, max=50, help="Most traits to keep.", rich_help_panel=_PROFILE),
]
PathKind = Annotated[
    str,
    Option("--path", help="The decision path: template or generated.", rich_help_panel=_PROFILE),
]
Rule = Annotated[
    str,
    Option(
        "--rule", help="What verifies a trait: placebo or any-change.", rich_help_panel=_PROFILE
    ),
]
Probing = Annotated[
    str | None,
    Option(
        "--probing",
        help="Negate traits several to a call (joint), or one at a time (single).",
        show_default="joint for an LLM",
        rich_help_panel=_PROFILE,
    ),
]
Probes = Annotated[
    int | None,
    Option(
        "--probes",
        min=1,
        max=100,
        help="Probes for each task.",
        show_default="2 if joint, else 3 for an LLM, else 8",
        rich_help_panel=_PROFILE,
    ),
]
MaxProbes = Annotated[
    int | None,
    Option(
        "--max-probes",
        min=1,
        max=100,
        help="Probes for an inconclusive trait.",
        show_default="3 if joint, else 8",
        rich_help_panel=_PROFILE,
    ),
]
PlaceboRuns = Annotated[
    int,
    Option(
        "--placebo-runs",
        min=1,
        max=20,
        help="Unchanged runs for each probe, in single probing.",
        rich_help_panel=_PROFILE,
    ),
]
Fields = Annotated[
    str | None,
    Option(
        "--fields",
        help=f"Item fields the agent sees, from {', '.join(FIELDS)}.",
        rich_help_panel=_PROFILE,
    ),
]
HideTitles = Annotated[
    bool,
    Option(
        "--hide-titles",
        help="The control for a model that has memorised the data.",
        rich_help_panel=_PROFILE,
    ),
]

Concurrency = Annotated[
    int,
    Option("--concurrency", min=1, max=256, help="Model calls at once.", rich_help_panel=_SPEND),
]
Workers = Annotated[
    int | None,
    Option(
        "--workers",
        min=1,
        help="Processes for a run that calls no model. By default a long one takes every core.",
        rich_help_panel=_SPEND,
    ),
]
Scheduler = Annotated[
    str,
    Option(
        "--scheduler",
        metavar="ADDRESS",
        help="Send a run that calls no model to this Dask cluster.",
        show_default=False,
        rich_help_panel=_SPEND,
    ),
]
MaxCost = Annotated[
    float | None,
    Option(
        "--max-cost",
        min=0,
        help="Stop, resumably, within this many US dollars.",
        rich_help_panel=_SPEND,
    ),
]
MaxCalls = Annotated[
    int | None,
    Option(
        "--max-calls",
        min=0,
        help="Stop, resumably, within this many calls.",
        rich_help_panel=_SPEND,
    ),
]
NoCap = Annotated[
    bool,
    Option(
        "--no-cap",
        help="Lift the run's caps, and its default stop a quarter above the estimate.",
        rich_help_panel=_SPEND,
    ),
]
SendReviews = Annotated[
    bool,
    Option(
        "--send-reviews",
        help="Let users' review texts leave this machine.",
        rich_help_panel=_ENGINE,
    ),
]
Batch = Annotated[
    bool | None,
    Option(
        "--batch/--no-batch",
        help="Use OpenAI's or Anthropic's batches: half price, in rounds of up to 24 hours.",
        show_default="no; a resumed run goes on as it was",
        rich_help_panel=_SPEND,
    ),
]
DryRun = Annotated[
    bool, Option("--dry-run", help="Print the estimate and stop.", rich_help_panel=_SPEND)
]
Yes = Annotated[
    bool, Option("--yes", "-y", help="Don't ask for confirmation.", rich_help_panel=_SPEND)
]


def names(listed: str) -> tuple[str, ...]:
    """The distinct names in a comma-separated option."""
    return tuple(dict.fromkeys(filter(None, (name.strip() for name in listed.split(",")))))


def user_of(dataset: "Dataset", given: str | None) -> str:
    if given is None and not dataset.one_person:
        raise BadParameter(f"say which user of '{dataset.name}'.", param_hint="--user")
    return dataset.user_ids([0])[0] if given is None else given


def field_names(listed: str | None) -> tuple[str, ...] | None:
    return (
        None if listed is None else tuple(choose("field", name, FIELDS) for name in names(listed))
    )


def engine_spec(
    name: str,
    base_url: str = "",
    max_tokens: int | None = None,
    reasoning: str = "",
    prompts: int | None = None,
    send_reviews: bool = False,
) -> EngineSpec:
    """The address goes to `compatible` engines alone, so no provider's key can follow it."""
    if (kind := engine_kind(name)) and not kind.prompted:
        return EngineSpec(name)
    return EngineSpec(
        name,
        base_url if name.startswith("compatible:") else "",
        max_tokens,
        reasoning,
        prompts or 0,
        send_reviews,
    )


def engine_specs(
    engines: Sequence[str] | None,
    other: str | None = None,
    base_url: str = "",
    max_tokens: int | None = None,
    reasoning: str = "",
    prompts: int | None = None,
    send_reviews: bool = False,
) -> tuple[tuple[EngineSpec, ...], EngineSpec | None]:
    """The engines that `--engine` names, and the one that `other` (a second option) does."""
    if reasoning:
        choose("reasoning effort", reasoning, EFFORTS)
    listed = list(dict.fromkeys(engines or ["embedded"]))
    server = (base_url, max_tokens, reasoning, prompts, send_reviews)
    specs = tuple(engine_spec(name, *server) for name in listed)
    second = engine_spec(other, *server) if other else None
    if base_url and not any(spec and spec.base_url for spec in (*specs, second)):
        raise TraitscopeError(
            "--base-url is for a compatible server: use --engine compatible:MODEL."
        )
    return specs, second
