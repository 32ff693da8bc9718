"""How much of a model server's capacity a whole evaluation uses, and a profile's round trips.

    python -m benchmarks.throughput [--users 12] [--provider compatible|openai|anthropic]

The server is the tests' scripted one, in a process of its own, and takes 0.5 s for every reply.
With 32 calls at once, 64 a second are possible. The evaluation is timed from its start to its
stored summary, with every call written to the workspace.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import openai

from core.domain import PACKAGE_DIR, PROVIDERS, EngineSpec
from core.experiments.evaluation.spec import EvaluationSpec
from core.llm import Limits
from core.runs.cohort import draw_cohort
from core.workspace import Workspace

LATENCY = 0.5
CONCURRENCY = 32
POSSIBLE = CONCURRENCY / LATENCY
TARGET = 0.9
DATASET = "movielens-small"


@contextmanager
def scripted_server() -> Iterator[str]:
    command = [sys.executable, "-m", "tests.doubles.server", "--latency", str(LATENCY)]
    with subprocess.Popen(command, cwd=PACKAGE_DIR, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


def bare_share(url: str, calls: int = 10 * CONCURRENCY) -> float:
    """What a plain thread pool around the SDK reaches, on this machine at this moment."""
    create = openai.OpenAI(base_url=url, api_key="none").chat.completions.create

    def call(_: int) -> None:
        create(model="scripted", messages=[{"role": "user", "content": "Hello"}])

    call(0)
    start = time.perf_counter()
    with ThreadPoolExecutor(CONCURRENCY) as pool:
        list(pool.map(call, range(calls)))
    return calls / (time.perf_counter() - start) / POSSIBLE


def evaluation_share(workspace: Workspace, engine: EngineSpec, users: int) -> float:
    spec = EvaluationSpec(users=users, engines=(engine,))
    start, cpu = time.perf_counter(), time.process_time()
    run = workspace.run(spec, DATASET, limits=Limits(concurrency=CONCURRENCY))
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
    if run.status != "finished":
        sys.exit(run.message)
    calls = run.usage["calls"]
    print(
        f"Evaluation of {users} users: {calls:,} calls in {seconds:.1f} s, "
        f"{calls / seconds:.1f} a second, {1000 * cpu / calls:.1f} ms of CPU each"
    )
    return float(calls / seconds / POSSIBLE)


def round_trips(workspace: Workspace, engine: EngineSpec) -> None:
    """One user's time from nothing to a policy, in units of the server's latency."""
    session = workspace.session(Limits(concurrency=CONCURRENCY, no_cap=True))
    context = workspace.lab(DATASET, session)
    session.list_models(engine.provider, engine.base_url)
    profiler, [user] = context.profiler(engine), draw_cohort(context.dataset, 1, seed=1)
    start = time.perf_counter()

    def report(what: str) -> None:
        trips = (time.perf_counter() - start) / LATENCY
        print(f"One user's {what}: {session.usage().calls} calls in {trips:.1f} round trips")

    profile = profiler.profile(user)
    report("traits")
    profiler.policy(profile, "ranking")
    report("traits and ranking policy")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=12)
    parser.add_argument("--provider", choices=PROVIDERS, default="compatible")
    options = parser.parse_args()
    with scripted_server() as url, tempfile.TemporaryDirectory() as home:
        os.environ.update(OPENAI_BASE_URL=url, ANTHROPIC_BASE_URL=url.removesuffix("/v1"))
        os.environ.update(OPENAI_API_KEY="none", ANTHROPIC_API_KEY="none")
        address = url if options.provider == "compatible" else ""
        workspace = Workspace(home)
        workspace.datasets.open(DATASET)
        round_trips(workspace, EngineSpec(f"{options.provider}:alone", address))
        bare = bare_share(url)
        engine = EngineSpec(f"{options.provider}:scripted", address)
        share = evaluation_share(workspace, engine, options.users)
    print(f"Share of {POSSIBLE:.0f} calls a second: {share:.1%} (target {TARGET:.0%})")
    print(f"A bare SDK thread pool: {bare:.1%}")
    sys.exit(share < TARGET)


if __name__ == "__main__":
    main()
