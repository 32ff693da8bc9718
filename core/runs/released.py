"""What a stored run meant by a setting that did not exist when it ran.

A spec is stored with all its fields, so one that is missing was added later. Whoever adds a field
lists it here, with the value that gives the behaviour from before it. Its default is then free to
change. Every run is read through `as_it_ran`.
"""

from ..domain import Json

# By kind of run, the spec's own fields.
SPECS: dict[str, Json] = {
    "profile": {},
    "evaluate": {"cohort": "longest", "fair_test": False},
    "study": {"cohort": "longest", "fair_test": False},
    "variability": {"cohort": "longest"},
    "dynamics": {},
    "audit": {"cohort": "longest", "judge": None},
    "simulate": {},
    "segments": {},
}
# The fields of `ProfileSettings`, and of `EngineSpec`, wherever a spec holds one.
PROFILE_SETTINGS: Json = {"probing": "single"}
ENGINE_SPEC: Json = {"prompts": 1, "send_reviews": True}

# The version of the embedded engine in 0.1.0, whose runs recorded none.
EMBEDDED_VERSION = 6


def as_it_ran(kind: str, stored: Json) -> Json:
    """A stored spec with the fields that have been added since."""
    spec = _filled(stored, SPECS.get(kind, {}))
    for name, added in (
        ("profile", PROFILE_SETTINGS),
        ("engine", ENGINE_SPEC),
        ("profile_engine", ENGINE_SPEC),
        ("judge", ENGINE_SPEC),
    ):
        if spec.get(name):
            spec[name] = _filled(spec[name], added)
    if "engines" in spec:
        spec["engines"] = [_filled(engine, ENGINE_SPEC) for engine in spec["engines"]]
    return spec


def _filled(stored: Json, added: Json) -> Json:
    return stored | {name: value for name, value in added.items() if name not in stored}
