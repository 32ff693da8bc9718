"""The parts of a recording. Each gets a new workspace, so it gives the same result alone."""

import inspect
import json
import re
import shutil
import sqlite3
from contextlib import closing

import core
from tests.doubles.server import Say
from tests.interface.names import COMMANDS, PYTHON_NAMES, RUN_FIELDS, WORKSPACE_NAMES, look_up
from tests.interface.project import IMPORT_SHOP, KINDS, QUICK, Project, run_command
from tests.interface.recording import REPOSITORY

FIXTURES = REPOSITORY / "tests" / "fixtures"
TASKS = ("discrimination", "ranking", "rating")
METHODS = "none,recent,recagent,agent4rec,semantic,unmapped,apg,audited,swapped,position-biased"
SHOP = f"--dataset shop {QUICK}"

# One call at a time, so that the counts of new and stored calls do not depend on timing.
PAID = "--yes --concurrency 1"
OPENAI = f"--engine openai:gpt-4.1-mini {PAID}"


def flags(recording):
    """Every command's flags, with their ranges and defaults, from `--help`."""
    for command in ("", *COMMANDS):
        outcome = recording.project.run(f"{command} --help")
        recording.keep(f"traitscope {command}".strip(), _flags_in(outcome.out) or outcome.err)


def _flags_in(help_text):
    rows = []
    entries = help_text.partition("\nArguments:")[2] or help_text.partition("\nOptions:")[2]
    for line in entries.splitlines():
        if re.match(r"  \S", line):
            rows.append(line.strip())
        elif line.startswith(" "):
            rows[-1] += " " + line.strip()
    found = {}
    for row in rows:
        words = row.split()
        found[words[0]] = {
            "spellings": re.findall(r"-[\w-]+", re.match(r"(-[\w-]+[ ,/]*)*", row)[0]),
            "range": re.findall(r"([\d.<=>]*x[\d.<=>]+)[;\]]", row),
            "default": re.findall(r"\[default: ([^;\]]*)", " ".join(words)),
            "required": "required]" in row,
        }
    return found


def python(recording):
    """The documented names with their signatures, and what the manual's examples give."""
    workspace = core.Workspace(recording.project.home)
    for name in PYTHON_NAMES:
        recording.keep(f"signature of {name}", _signature(name, core))
    for name in WORKSPACE_NAMES:
        recording.keep(f"signature of Workspace.{name}", _signature(name, workspace))

    log = core.planted(users=24, items=200, seed=1)
    dataset = workspace.datasets.add(log.events, log.items, name="games")
    profiler = workspace.lab(dataset).profiler(core.EngineSpec("embedded"))
    for task in TASKS:
        cast = profiler.cast("u1", "apg", task)
        recording.keep(f"cast, {task}", {"id": cast.profile.id, "text": cast.persona.text})
        explained = core.explain(workspace, dataset, "u1", task=task)
        recording.keep(f"explain, {task}", explained.to_json())

    persona = profiler.cast("u1", "apg", "ranking").persona
    edited = core.what_if(persona, {"t1": None}, ["Loves games about dragons"])
    instance = core.make_instance(dataset, "u1", "ranking")
    order = profiler.engine.decide(edited, instance.question).items
    recording.keep("edited", {"text": edited.text, "order": order, "truth": instance.positives})

    original = profiler.profile("u1")
    reviewed = core.Reviews(workspace).review(original, "t1", "rewrite", text="Loves racing")
    recording.keep("review", {"id": reviewed.id, "parent": reviewed.parent})
    recording.command("export reviewed", "profiles export --dataset games --out reviewed.jsonl")
    recording.file("reviewed.jsonl", "reviewed.jsonl")

    spec = core.EvaluationSpec(methods=("apg", "audited"), tasks=("ranking",), users=24, runs=1)
    paid = core.EvaluationSpec(users=2, engines=(core.EngineSpec("openai:gpt-4.1-mini"),))
    recording.keep("estimate", workspace.estimate(paid, "games").sentence)
    run = workspace.run(spec, "games")
    recording.name_run(run.id, "evaluate")
    recording.keep("run", {name: getattr(run, name) for name in RUN_FIELDS})
    failures = core.where_it_fails(workspace, run.id)
    recording.keep("where_it_fails", {"slices": len(failures.slices), "real": len(failures.real)})
    recording.keep("paper_table", core.paper_table([run]))

    agent = core.Simulator(log.events, log.items).agent("u1")
    for name in ("rank", "rate"):
        table = getattr(agent, name)(log.items.head(4))
        recording.keep(f"Simulator agent, {name}", table.to_csv(index=False))


def _signature(name, owner):
    """Each parameter's kind and default. Annotations are left out: they name internal types."""
    try:
        value = look_up(name, owner)
    except AttributeError:
        return "missing"
    if name in ("TraitscopeError", "Run", "Dataset"):  # users never construct these
        return "present"
    parameters = {}
    positional = []
    for parameter in inspect.signature(value).parameters.values():
        parameters[parameter.name] = _default(value, parameter)
        if parameter.kind is not parameter.KEYWORD_ONLY:
            positional.append(parameter.name)
    return {"positional": positional, "defaults": parameters}


def _default(owner, parameter):
    if parameter.default is parameter.empty:
        return "required"
    default = parameter.default
    if field := getattr(owner, "model_fields", {}).get(parameter.name):
        default = field.get_default(call_default_factory=True)
    if inspect.isfunction(default):
        return "a function"
    return re.sub(r" at 0x\w+", "", repr(default))


def planted(recording):
    """Every kind of run, and one user's profile and decisions, on the planted dataset."""
    recording.project.write_samples()
    recording.command("dataset", "datasets show planted")
    ids = {kind: recording.run(kind, run_command(kind, "planted")) for kind in KINDS}
    for kind, run_id in ids.items():
        recording.command(f"show {kind}", f"runs show {run_id}")
        recording.command(f"report {kind}", f"runs report {run_id} --out report.html")
    recording.command("runs list", "runs list")

    for task in TASKS:
        recording.command(f"profile, {task}", f"profile --dataset planted --user u1 --task {task}")
        recording.command(f"explain, {task}", f"explain --dataset planted --user u1 --task {task}")

    settings = f"--dataset planted {QUICK}"
    many = recording.run("many users", f"evaluate --users 40 --runs 2 --methods apg {settings}")
    recording.command("segments of a run", f"segments --run {many}")
    recording.run("one segment", f"evaluate --cohort segment:{many}:s1 --users 2 {settings}")
    recording.run(
        "simulate by segment", f"simulate --arms popular,content --users 24 --pages 1 {settings}"
    )
    recording.command("table", f"runs table {ids['evaluate']} {many} --out table.tex")
    recording.file("table.tex", "table.tex")


def dynamics(recording):
    """The dynamics benchmark's options, its exported tables and the scoring of a file."""
    recording.project.write_samples()
    small = "dynamics run --personas 12 --days 3"
    run_id = recording.run("cultures", f"{small} --cultures --extra-states --repeats 2 --seed 3")
    recording.run("search", f"{small} --search --short-texts")
    recording.run("ablations", f"{small} --no-anchor --show-day-type --scoring published")
    recording.command("export", f"dynamics export {run_id} --out tables")
    for file in sorted((recording.project.folder / "tables").iterdir()):
        recording.file(f"tables/{file.name}", f"tables/{file.name}")
    recording.command("score", "dynamics score ratings.csv")
    recording.keep("prompt", recording.project.run("dynamics prompt").out)


def shop(recording):
    """An imported log with reviews: the user's own methods and arms, options, and transfers."""
    recording.project.write_samples()
    recording.command("import", IMPORT_SHOP)
    recording.command("describe", "datasets describe shop 'Board games, rated from 1 to 5.'")
    recording.command("dataset", "datasets show shop")
    recording.command("methods new", "methods new copy --from apg --out copy.toml")
    recording.file("copy.toml", "copy.toml")
    recording.command("methods add", "methods add short.toml")
    recording.command("methods list", "methods list")
    recording.command("methods show", "methods show short")
    recording.command("profiles import", "profiles import mine.csv --name set --dataset shop")

    evaluate = f"evaluate --users 2 --runs 2 {SHOP}"
    runs = {
        "built-in methods": f"{evaluate} --methods {METHODS}",
        "own methods": f"{evaluate} --methods short,set,mine.csv,own.py:categories",
        "both tests": f"{evaluate} --fair-test --ndcg release --seed 5",
        "uniform": f"{evaluate} --negatives uniform --cohort cohort.csv --users 3 --rebuild",
        "matched": f"{evaluate} --negatives matched --cohort everyone --hide-titles",
        "stage 3": f"{evaluate} --path generated --rule any-change --fields title,categories",
        "joint probing": f"{evaluate} --methods apg --probing joint --profile-seed 2",
        "study of a named method": f"study history --users 2 --runs 1 --methods short {SHOP}",
        "audit": f"audit --users 3 {SHOP}",
        "audit of a set": f"audit --users 2 --method set {SHOP}",
        "concept": f"concept new-items.csv --users 16 --explained 2 --back-test 5 {SHOP}",
        "built-in arms": f"simulate --users 2 --pages 2 --rounds 2 --no-control {SHOP}",
        "own arms": (
            "simulate --arms current.csv,own.py:in_order --truth truth.csv --method short "
            f"--users 3 --pages 2 --page-size 3 {SHOP}"
        ),
    }
    ids = {name: recording.run(name, command) for name, command in runs.items()}

    for method in ("recent", "recagent", "agent4rec", "semantic", "apg", "short"):
        recording.command(f"profile, {method}", f"profile --user u2 --method {method} {SHOP}")
    recording.command("explain a run", f"explain --user u1 --run {ids['uniform']}")
    recording.command("user report", f"profiles report --user u2 --out user.html {SHOP}")
    for form in ("jsonl", "prompts"):
        out = f"{form}.jsonl"
        command = f"profiles export --user u2 --user u3 --format {form} --out {out} {SHOP}"
        recording.command(f"profiles export, {form}", command)
        recording.file(out, out)
    recording.command("profiles import, jsonl", "profiles import jsonl.jsonl --name again")
    recording.command("profiles list", "profiles list --dataset shop")

    run_id = ids["own methods"]
    recording.command("runs export", f"runs export {run_id} --out own.zip")
    recording.command("runs delete", f"runs delete {run_id}")
    imported = recording.command("runs import", "runs import own.zip")
    recording.name_run(imported["id"], "own methods")
    recording.command("show imported", f"runs show {imported['id']}")
    recording.command("methods delete", "methods delete short")
    recording.command("import a sample", f"{IMPORT_SHOP}-2 --sample-users 5 --min-item-events 2")
    recording.command("datasets rename", "datasets rename shop-2 sample")
    recording.command("datasets list", "datasets list")
    recording.command("datasets delete", "datasets delete sample")

    for mistake in (
        "evaluate --dataset nowhere",
        "evaluate --dataset shop --methods nothing",
        "profile --dataset shop --user nobody",
        "study nothing --dataset shop",
        "simulate --dataset shop --arms popular",
        "runs show nothing",
        "download nothing",
    ):
        recording.command(mistake, mistake, code=2)


def movielens(recording):
    """The default dataset, with default settings."""
    recording.command("dataset", "datasets show movielens-small")
    recording.run("evaluate", "evaluate --users 3 --runs 2")
    recording.command("profile", "profile --user 15")
    recording.command("explain", "explain --user 15")


def paid(recording):
    """Every kind of run against the scripted server: estimates, requests and call keys.

    The keys of `openai:` and `anthropic:` calls do not depend on the server's address, so they are
    recorded as they are. Those of a `compatible:` server do, and are blanked.
    """
    project = recording.project
    project.write_samples()
    project.json("import events.csv items.csv --name games --columns review=none")
    project.json("methods add short.toml")
    settings = f"--dataset games {QUICK}"
    for kind in KINDS:
        command = re.sub(r"--users \d+", "--users 2", run_command(kind, "games"))
        recording.command(f"estimate {kind}", f"{command} {OPENAI} --dry-run --max-cost 0.01")
        recording.run(kind, f"{command} {OPENAI}")

    one = f"evaluate --users 1 --runs 1 --tasks ranking {settings}"
    anthropic = f"--engine anthropic:claude-haiku-4-5 {PAID}"
    runs = {
        "built-in methods": f"{one} --methods {METHODS} {OPENAI}",
        "own methods": f"{one} --methods short,mine.csv,own.py:summarised {OPENAI}",
        "single probing": f"{one} --methods apg --probing single --path generated {OPENAI}",
        "anthropic": f"{one} {anthropic} --max-tokens 900",
        "reasoning": f"{one} --methods recent --engine openai:gpt-5.1 --reasoning low {PAID}",
        "two engines": f"{one} {anthropic} --engine embedded --profile-engine embedded",
        "judge": f"audit --users 2 --seeds 0 --judge openai:gpt-4.1-mini {PAID} {settings}",
        "writer": f"dynamics run --personas 3 --days 2 --writer openai:gpt-4.1-mini {OPENAI}",
    }
    for name, command in runs.items():
        recording.run(name, command)
    recording.command("profile", f"profile --user u9 --dataset games {OPENAI}")
    recording.command("explain", f"explain --user u9 {settings} {OPENAI}")
    recording.command("estimate a batch", f"evaluate --dataset games {OPENAI} --batch --dry-run")

    recent = f"evaluate --users 3 --runs 1 --tasks ranking --methods recent {settings} {OPENAI}"
    run_id = recording.run("capped", f"{recent} --seed 7 --max-calls 1", code=1)
    recording.run("resumed", f"runs resume {run_id} --max-calls 100 {PAID}")
    recording.server.script.extend([Say("No JSON here.")] * 2)
    run_id = recording.run("unusable", f"{recent} --seed 8")
    recording.run("retried", f"runs retry {run_id} {PAID}")

    recording.run("batched", f"{recent} --seed 9 --batch")

    project.json(IMPORT_SHOP)
    local = f"--engine compatible:scripted --base-url {recording.server.url} {PAID}"
    with_reviews = f"evaluate --users 1 --runs 1 --methods recent,apg {SHOP} {local}"
    recording.command("compatible", with_reviews)
    recording.command("compatible, from stored calls", with_reviews)
    recording.hide_digests("compatible")
    for run in project.json("runs list")["runs"]:
        recording.name_run(run["id"], run["kind"])


def fixtures(recording):
    """What the released workspaces, run files and profile files show when they are opened."""
    for fixture in sorted(FIXTURES.glob("format-*")):
        name = fixture.name
        _open_workspace(recording, fixture)
        recording.command(f"{name} methods", "methods list")
        recording.command(
            f"{name} set", "profiles export --dataset games --method mine --out a.jsonl"
        )
        recording.file(f"{name} set file", "a.jsonl")
        shutil.copy(fixture / "profiles.jsonl", recording.project.folder)
        recording.command(f"{name} profile file", "profiles import profiles.jsonl --name again")

        recording.project = Project(recording.folder / f"{name}-import")
        shutil.copy(fixture / "run.zip", recording.project.folder / "released.zip")
        imported = recording.command(f"{name} run file", "runs import released.zip")
        recording.run(f"{name} imported run", f"runs show {imported['id']}")

    # Only these runs are resumed: their engines are `openai:` ones, which reach our server.
    stopped = FIXTURES / "stopped-runs"
    _open_workspace(recording, stopped)
    for name, run in json.loads((stopped / "finished.json").read_text("utf-8")).items():
        recording.command(
            f"resume {name}", f"runs resume {run['id']} {PAID} --max-calls 1000", None
        )


def _open_workspace(recording, fixture):
    recording.project = Project(recording.folder / fixture.name)
    home = recording.project.home
    shutil.copytree(fixture / "datasets", home / "datasets")
    with closing(sqlite3.connect(home / "workspace.sqlite")) as database:
        database.execute("PRAGMA synchronous = OFF")
        database.executescript((fixture / "workspace.sql").read_text("utf-8"))
    recording.command(f"{fixture.name} dataset", "datasets show games")
    recording.command(f"{fixture.name} profiles", "profiles list --dataset games")
    for run in recording.command(f"{fixture.name} runs", "runs list")["runs"]:
        name = f"{fixture.name} {run['kind']} {run['id']}"
        recording.command(name, f"runs show {run['id']}")
        recording.command(f"{name}: report", f"runs report {run['id']} --out report.html", None)
        recording.run_file(name, run["id"])


PARTS = {
    part.__name__: part
    for part in (flags, python, planted, dynamics, shop, movielens, paid, fixtures)
}
