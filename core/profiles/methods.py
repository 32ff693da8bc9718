"""What a method is, the built-in methods, and how a name is resolved to a method."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from ..domain import Json, Step, Wording, digest
from ..engines import EDITABLE_PROMPTS
from .settings import ProfileSettings

AUDITED = "audited"

Guidance = Literal["", "path", "policy"]

# The seed and what is shown of items belong to an experiment, and are the same for all its methods.
SETTINGS = tuple(
    name for name in ProfileSettings.model_fields if name not in ("seed", "fields", "hide_titles")
)
# The prompts and settings that each source of traits uses, and those that policies use.
_OF_TRAITS = {
    "apg": ("extract", "consolidate", "window", "standouts", "passes", "max_traits"),
    "recagent": ("recagent", "window", "standouts"),
    "agent4rec": ("agent4rec", "window", "standouts"),
    "recent": ("window", "standouts"),
    "none": (),
}
_OF_POLICY = ("perturb", *(s for s in SETTINGS if s not in _OF_TRAITS["apg"]))
_FUNCTION_NAME = re.compile(r"([A-Za-z]:[\\/])?[^:]+:(\w+|<lambda>)(#\d+)?")


@dataclass(frozen=True, slots=True)
class Method:
    """One way to play a user: where the profile comes from, and how the agent is guided by it."""

    name: str
    kind: Literal["built-in", "named", "imported", "python", "reference"]
    about: str = ""
    base: str = ""
    """The built-in method that builds its profiles. Empty if they are supplied, or not needed."""
    source: str = ""
    """How the traits are built. Methods with the same source share their profiles."""
    guidance: Guidance = ""
    """Whether the agent also gets a decision path, or a policy: a path with traits at each step."""
    edits: "NamedMethod | None" = None
    """A named method's own settings, prompts and paths."""
    decided_by: Literal["engine", "formula", "biased embedded engine"] = "engine"
    """What makes its decisions. Only references are decided by anything but the run's engine."""
    swaps_profiles: bool = False
    """Whether each user is played with another user's profile."""

    @property
    def uses_engine(self) -> bool:
        """Whether the run's own engines make its decisions."""
        return self.decided_by == "engine"


def _built_in(name: str, source: str, guidance: Guidance, about: str) -> Method:
    return Method(name, "built-in", about, base=name, source=source, guidance=guidance)


_BUILT_IN = (
    _built_in("none", "none", "", "An empty profile."),
    _built_in("recent", "recent", "", "The window's raw items and feedback."),
    _built_in("recagent", "recagent", "", "A fixed form: personality, broad interests and roles."),
    _built_in("agent4rec", "agent4rec", "", "About five first-person tastes, from one pass."),
    _built_in("semantic", "apg", "", "Extracted and consolidated traits, with no decision path."),
    _built_in("unmapped", "apg", "path", "The consolidated traits, all of them at every step."),
    _built_in("apg", "apg", "policy", "The consolidated traits, each at the steps that it drives."),
    _built_in(
        AUDITED, "apg", "policy", "APG4RecSim, on the latest reviewed version of each profile."
    ),
)
METHODS = {method.name: method for method in _BUILT_IN}


@dataclass(frozen=True)
class NamedMethod:
    """One version of a user's variant of a built-in method, read from its file's `text`.

    `wording` (its prompts) and `paths` hold only what differs from the method that it is based on.
    """

    text: str
    name: str
    based_on: str
    about: str
    settings: Json
    wording: Wording
    paths: Mapping[str, tuple[Step, ...]]

    @property
    def version(self) -> str:
        """A short digest of the file's text."""
        return digest(self.text)[:8]

    @property
    def changes(self) -> list[str]:
        """A phrase for each setting, prompt and path that it changes."""
        return [
            *(f"{name} = {value}" for name, value in self.settings.items()),
            *(f"the {name} prompt" for name, _ in self.wording.replaced),
            *(f"the {task} path" for task in self.paths),
        ]

    def without(self, setting: str) -> "NamedMethod":
        """Copy the method without one of its settings."""
        return replace(self, settings={k: v for k, v in self.settings.items() if k != setting})

    def applied_to(self, settings: ProfileSettings) -> ProfileSettings:
        """Override a run's profile settings with the method's own."""
        return ProfileSettings.model_validate(settings.model_dump() | self.settings)

    @property
    def notes(self) -> list[str]:
        """Warnings about edits that have no effect, either at all or on the embedded engine."""
        notes = []
        prompts = [name for name, _ in self.wording.replaced]
        used = parts_of(self.based_on)
        if unused := [n for n in (*prompts, *self.settings, *self.paths) if not _used(n, used)]:
            notes.append(
                f"{self.based_on} never uses {', '.join(unused)}, so that edit does nothing."
            )
        if prompts:
            same = "" if self.settings or self.paths else f" There it is just {self.based_on}."
            notes.append(
                f"The embedded engine reads no prompts, so {self.name}'s edits to "
                f"{', '.join(prompts)} can't affect it.{same}"
            )
        if self.paths and "path" in used:
            notes.append(
                f"The embedded engine takes only each step's output and broad role from "
                f"{self.name}'s paths, so rewording a step may not affect it."
            )
        if unused := [name for name in ("placebo_runs", "max_probes") if name in self.settings]:
            notes.append(f"The embedded engine has no noise, so it needs no {' or '.join(unused)}.")
        return notes


def parts_of(base: str) -> tuple[str, ...]:
    """List the prompts and settings that a built-in method uses."""
    method = METHODS[base]
    guided = {"": (), "path": ("path", "plan"), "policy": ("plan", *_OF_POLICY)}[method.guidance]
    return (*_OF_TRAITS[method.source], "decide", *guided, "browse", "shared")


def _used(name: str, parts: tuple[str, ...]) -> bool:
    return name in parts if name in (*EDITABLE_PROMPTS, *SETTINGS) else "path" in parts


def is_function(name: str) -> bool:
    """Whether a name has the form of a Python function's: `module:name` or `file.py:name`."""
    return bool(_FUNCTION_NAME.fullmatch(name))


def named_method(edits: NamedMethod) -> Method:
    """Make the method that a named method's file describes."""
    base = METHODS[edits.based_on]
    return replace(base, name=edits.name, kind="named", about=edits.about, edits=edits)


def resolve_method(name: str, named: Mapping[str, NamedMethod]) -> Method:
    """Find the named, built-in or Python method with this name.

    Any other name is taken for an imported set of profiles, which need not exist. References
    belong to a higher layer, so `RunContext.method` adds them.
    """
    if name in named:
        return named_method(named[name])
    if name in METHODS:
        return METHODS[name]
    return Method(name, "python" if is_function(name) else "imported")
