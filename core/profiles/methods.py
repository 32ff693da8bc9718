"""What a method is, the built-in methods, and how a name is resolved to a method."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from .named.method import NamedMethod

AUDITED = "audited"

Guidance = Literal["", "path", "policy"]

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


def is_function(name: str) -> bool:
    """Whether a name has the form of a Python function's: `module:name` or `file.py:name`."""
    return bool(_FUNCTION_NAME.fullmatch(name))


def named_method(edits: "NamedMethod") -> Method:
    """Make the method that a named method's file describes."""
    base = METHODS[edits.based_on]
    return replace(base, name=edits.name, kind="named", about=edits.about, edits=edits)


def resolve_method(name: str, named: Mapping[str, "NamedMethod"]) -> Method:
    """Find the named, built-in or Python method with this name.

    Any other name is taken for an imported set of profiles, which need not exist. References
    belong to a higher layer, so `RunContext.method` adds them.
    """
    if name in named:
        return named_method(named[name])
    if name in METHODS:
        return METHODS[name]
    return Method(name, "python" if is_function(name) else "imported")
