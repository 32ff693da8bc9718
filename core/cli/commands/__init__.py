"""A module for each command, or group of commands. None is imported until it is called."""

from typing import NamedTuple


class Listed(NamedTuple):
    """`source` is MODULE:NAME of a function or a `Typer`, and `summary` is the same as its help."""

    source: str
    summary: str


COMMANDS = {
    "app": Listed(
        "dashboard:app", "Open the dashboard in a browser. It listens on localhost only."
    ),
    "import": Listed(
        "data:import_", "Import an interaction log. Its format and columns are recognised."
    ),
    "download": Listed(
        "data:download", "Download a public dataset and import it. An interrupted download resumes."
    ),
    "profile": Listed(
        "profile:profile",
        "Build one user's profile, and test which trait drives which step of a decision.",
    ),
    "explain": Listed(
        "explain:explain",
        "Show which traits helped or hurt each candidate, and the edits that put mistakes right.",
    ),
    "segments": Listed(
        "segments:segments",
        "Group users into named segments by their profiles, and score each segment's agents.",
    ),
    "evaluate": Listed(
        "evaluate:evaluate",
        "Score methods against held-out events, with intervals and paired tests.",
    ),
    "study": Listed(
        "evaluate:study",
        "Vary one thing, such as position, popularity or history length, and see what it does.",
    ),
    "concept": Listed(
        "concept:concept",
        "Offer new items to a cohort's agents, and say which segments choose them.",
    ),
    "simulate": Listed(
        "simulate:simulate",
        "Let agents browse two or more recommenders, and check their preference against real data.",
    ),
    "audit": Listed(
        "audit:audit",
        "Check a cohort's profiles, and list the traits that need a look, worst first.",
    ),
    "datasets": Listed("data:datasets", "List, show, rename, describe and delete datasets."),
    "profiles": Listed("profiles:profiles", "List, export and import profiles."),
    "methods": Listed("methods:methods", "List, write and delete methods of your own."),
    "runs": Listed("runs:runs", "List, show, resume, retry, export, import and delete runs."),
    "dynamics": Listed("dynamics:dynamics", "Do personas vary over time as people do?"),
}
