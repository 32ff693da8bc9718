"""HTML reports on a stored run, and on one user."""

import shlex
from datetime import UTC, datetime

from ..charts.sections import Section
from ..datasets import Dataset
from ..domain import (
    VERSION,
    EngineSpec,
    Json,
    LimitReached,
    Policy,
    Profile,
    TraitscopeError,
    user_name,
)
from ..experiments.explanation.decisions import decision_sections
from ..experiments.explanation.stored_user import StoredUser
from ..experiments.profiling.portrait import user_sections, user_verdict
from ..profiles import METHODS, ProfileSettings
from ..runs.anonymity import Aliases, Names
from ..runs.cohort import Tested
from ..runs.run import Run
from ..runs.spec import shared_engine_words
from ..runs.wording import duration_text, usage_text
from ..tasks import TASKS, available_tasks, usual_task
from ..workspace.results import stored_results
from ..workspace.storage.documents import REPORT_WORDS
from ..workspace.workspace import Workspace
from .html import HtmlReport


def run_report(
    workspace: Workspace,
    run_id: str,
    *,
    title: str = "",
    conclusion: str = "",
    name_users: bool = False,
) -> str:
    """Return a run's results as one HTML document that opens offline.

    A `conclusion` is marked as the author's own, and follows the computed verdict. Users are called
    #1, #2 and so on, unless `name_users` asks for their ids. Without a title or a conclusion, the
    report has the one that was given in the dashboard.
    """
    run = workspace.runs.get(run_id)
    kept = workspace.documents.get(REPORT_WORDS, run.id) or {}
    title = title or kept.get("title", "")
    conclusion = conclusion or kept.get("conclusion", "")
    if not run.summary:
        raise TraitscopeError(f"The run {run_id} is {run.status} and has no results to report yet.")
    names = Names() if name_users else Aliases(_users(workspace, run))
    results = stored_results(workspace, run_id, names)
    sections = list(results.sections())
    if results.notes:
        sections.append(Section("Notes", results.notes))
    if paragraphs := list(filter(None, map(str.strip, conclusion.splitlines()))):
        sections = [Section("Conclusion", paragraphs, "In the author's own words."), *sections]
    why = names.message(run.message)
    unfinished = f"Unfinished: these results cover {run.done:,} of {run.total:,}. {why}"
    return HtmlReport(
        title=title.strip() or names.message(run.title),
        verdict=results.verdict,
        engines=run.engines_used,
        sections=sections,
        facts=_facts(run),
        settings=names.stored(_settings(run, name_users)),
        command=names.prose(_command(run, name_users)),
        dataset=run.dataset_name,
        warnings=[] if run.status == "finished" else [unfinished],
        names=names,
    ).html()


def user_report(
    workspace: Workspace,
    dataset: Dataset | str,
    user: str,
    *,
    method: str = "apg",
    engine: EngineSpec | None = None,
    settings: ProfileSettings | None = None,
    run: Run | None = None,
) -> str:
    """Return one user's profile, decisions and experiments as an HTML document.

    It makes no model call. With `run`, it shows what that run stored.
    """
    engine = engine or EngineSpec()
    settings = settings or ProfileSettings()
    profiler = workspace.lab(dataset).profiler(engine, settings)
    data = profiler.dataset
    settings = profiler.settings
    if run:
        profiler = StoredUser(workspace, run, user, data).profiler(engine, settings)
    try:
        profile = profiler.profile(user, method)
    except LimitReached:
        raise TraitscopeError(
            f"{engine.name} has not built user {user}'s profile with these settings yet. "
            "Build it first with: traitscope profile"
        ) from None
    if method not in METHODS:
        found = _stored_policies(workspace, profile)
    elif METHODS[method].guidance != "policy":
        found = []
    else:
        policy = profiler.stored_policy if engine.paid else profiler.policy
        tasks = available_tasks(data) or [usual_task(data)]
        found = [made for task in tasks if (made := policy(profile, task))]
    words = ["traitscope", "profiles", "report", "--dataset", data.name, "--user", user]
    words += ["--method", method, "--engine", engine.name]
    words += [*shared_engine_words((engine,)), *settings.flags(), *settings.window_flags(data)]
    decisions = decision_sections(
        workspace, profiler, engine, user, method, run.id if run else None
    )
    title = user_name(user, capital=True)
    if profile.parent:
        title += ", as reviewed"
    facts: dict[str, object] = {
        "Dataset": f"{data.name} (fingerprint {data.fingerprint})",
        "Split": data.split.text,
        "Method": method,
        "Profile version": profile.id,
        "Seed": settings.seed,
    }
    if profile.note:
        facts["Latest edit"] = profile.note
    return HtmlReport(
        title=title,
        verdict=user_verdict(profile, found),
        engines=[profile.engine],
        sections=user_sections(data, profile, found, decisions),
        facts=facts,
        settings=settings.model_dump(mode="json"),
        command=shlex.join([*words, "--out", "report.html"]),
        dataset=data.name,
        warnings=[f"Unusable reply. {reason}" for reason in profile.invalid],
    ).html()


def _users(workspace: Workspace, run: Run) -> list[str]:
    """List every user whom the run worked on, failed on or was asked for."""
    users = [*workspace.runs.unit_names(run.id), *run.failures]
    if run.kind == "profile":
        users += run.spec["users"]
    if isinstance(cohort := run.spec.get("cohort"), dict):
        users += cohort["users"]
    return users


def _settings(run: Run, name_users: bool) -> Json:
    """Return the run's spec. Unless users are named, a list of them is replaced by its length."""
    settings = {name: value for name, value in run.spec.items() if name != "kind"}
    if name_users:
        return settings
    if run.kind == "profile":
        settings["users"] = len(settings["users"])
    if isinstance(cohort := settings.get("cohort"), dict):
        settings["cohort"] = cohort | {"users": len(cohort["users"])}
    return settings


def _command(run: Run, name_users: bool) -> str:
    command = run.command
    if name_users or run.kind != "profile":
        return command
    return command.replace(shlex.join(["--user", *run.spec["users"][:1]]), "--user USER")


def _stored_policies(workspace: Workspace, profile: Profile) -> list[Policy]:
    return [made for task in TASKS if (made := workspace.profiles.policy_of(profile.id, task))]


def _split(run: Run) -> str:
    cohort = run.summary.get("cohort")
    return Tested.model_validate(cohort).split.text if cohort else ""


def _facts(run: Run) -> dict[str, object]:
    started = datetime.fromtimestamp(run.created, UTC)
    settings = run.settings
    status = f"{run.status}, imported" if run.imported else run.status
    facts: dict[str, object] = {
        "Run": f"{run.id}, {status}",
        "Dataset": f"{run.dataset_name} (fingerprint {run.dataset})" if run.dataset else "",
        "Split": _split(run),
        "Seed": settings.profile.seed if settings.seed is None else settings.seed,
        "Started": f"{started:%Y-%m-%d %H:%M} UTC",
        "Took": duration_text(run.seconds),
        "Model calls": usage_text(run) or "none",
        "Run with": f"Traitscope {run.version or VERSION}",
    }
    return {name: value for name, value in facts.items() if value != ""}
