"""Bringing what version 0.1.0 stored into today's form. No other code knows that it differed.

A migration applies these to a workspace, and an import to a run file or a method's file. When a
spec gains a field whose default is not what earlier runs did, add a step here, and a migration.
"""

import re
import tomllib
from collections.abc import Mapping

from ...domain import EngineSpec, Json, digest

# The settings that the first specs lacked, with the values that give their behaviour.
_MISSING_SETTINGS: dict[str, Json] = {
    "evaluate": {"cohort": "longest", "fair_test": False},
    "study": {"cohort": "longest", "fair_test": False},
    "variability": {"cohort": "longest"},
    "audit": {"cohort": "longest", "judge": None},
}
_ENGINE_SETTINGS = ("engine", "profile_engine", "judge")
# The runs from before there were pins all had this version of the embedded engine.
_FIRST_EMBEDDED = "embedded/6"
# Digests of the shipped prompts of versions 1 and 2, which a method's file may hold unedited.
_RETIRED_PROMPTS = {
    "6bcaa784bf9c815868eb",
    "6f672d3ae24c77dda1e4",
    "81ce95a872d460c3ac7f",
    "bc107c49595f67d8f11f",
    "cbf4453ae6d0b180fa3a",
    "db83bbd0864777ae6a20",
    "e25ccc4a2128b7325f6d",
    "f69825c11fa0f01af417",
}
_VERSION_LINE = re.compile(r"(?m)^([ \t]*prompts_version\s*=\s*)\d+")


def upgraded_run(run: Json, pins: Json | None, sets: Mapping[str, Json]) -> tuple[Json, Json]:
    """Upgrade a run's record and its pins. `sets` are its dataset's profile sets, by name."""
    spec = _MISSING_SETTINGS.get(run["kind"], {}) | run["spec"]
    if "profile" in spec:
        spec["profile"] = {"probing": "single", "standouts": 0} | spec["profile"]
    engines = [*spec.get("engines", ()), *filter(None, map(spec.get, _ENGINE_SETTINGS))]
    if pins is None:
        pins = _first_pins(run, spec, sets)
    if version := _retired_version(run, spec, pins):
        gone = f"it used version {version} of the prompts, which Traitscope no longer has"
        pins = pins | {"obstacle": gone}
    if any(not arm.get("built_in") for arm in spec.get("arms", ())):
        pins = {"obstacle": "its arms were not checked, or cut to the same length"} | pins
    usage = run.get("usage", {})
    has_sent = bool(usage.get("calls") or usage.get("cached") or run.get("waiting"))
    for engine in engines:
        engine.pop("prompts", None)
        if EngineSpec(engine["name"], engine.get("base_url", "")).send_reviews is not None:
            engine["send_reviews"] = has_sent  # review texts used to be sent unasked
    return run | {"spec": spec, "command": _command(run.get("command", ""), spec)}, pins


def upgraded_summary(run: Json, summary: Json) -> Json:
    """Upgrade a run's summary. The first evaluations did not name their negatives."""
    if run["kind"] == "evaluate" and summary:
        return {"negatives": run["spec"]["negatives"]} | summary
    return summary


def upgraded_method(text: str) -> str:
    """Put today's prompts in place of a method file's unedited copies of retired ones.

    A prompt that its author edited is theirs, and stays as it is.
    """
    from ...engines import PROMPTS_VERSION, shipped_prompt  # opening a workspace does without

    try:
        prompts = tomllib.loads(text).get("prompts", {})
        retired = {
            name: source
            for name, source in prompts.items()
            if digest(source.strip()) in _RETIRED_PROMPTS
        }
    except (tomllib.TOMLDecodeError, AttributeError):
        return text  # reading it as a method says what is wrong, and where
    for name, source in retired.items():
        text = text.replace(source.strip(), shipped_prompt(name).strip())
    return _VERSION_LINE.sub(rf"\g<1>{PROMPTS_VERSION}", text)


def _first_pins(run: Json, spec: Json, sets: Mapping[str, Json]) -> Json:
    """Make the pins of a run from before there were any, with its sets as they are now."""
    if not run.get("dataset"):
        return {}
    methods = [spec.get("method"), *spec.get("methods", ())]
    named = {name: sets[name] for name in sets if name.partition(":")[0] in methods}
    return {"versions": {"embedded": _FIRST_EMBEDDED}, "sets": named}


def _retired_version(run: Json, spec: Json, pins: Json) -> int | None:
    """Find the retired version of the prompts that a run's models or methods used, if any."""
    from ...engines import PROMPTS_VERSION

    # The judge and PsyDyBench have prompts of their own, which had no versions.
    engines = [*spec.get("engines", ()), spec.get("engine"), spec.get("profile_engine")]
    models = [engine for engine in engines if engine and engine["name"] != "embedded"]
    if run["kind"] == "dynamics" or not models:
        return None
    versions = [model.get("prompts", 1) for model in models]
    for text in pins.get("methods", {}).values():
        method = tomllib.loads(text)
        if method.get("prompts"):
            versions.append(method.get("prompts_version", 2))
    return min(versions) if min(versions) < PROMPTS_VERSION else None


def _command(command: str, spec: Json) -> str:
    """Respell a run's command, which left out the settings that were then the default."""
    command = re.sub(r" --prompts \d", "", command)
    if not command:
        return ""
    if spec.get("negatives") == "uniform" and " --negatives " not in command:
        command += " --negatives uniform"
    if spec.get("profile", {}).get("standouts") == 0 and " --standouts " not in command:
        command += " --standouts 0"
    return command
