"""What a plan needs to know of a run besides its cost."""

from dataclasses import replace

from ...llm import CostEstimate
from ..context import RunContext
from ..job import Job, Summary, Unit
from ..spec import RunSpec
from .design import Design
from .runner import Runner


def sized(
    expected: CostEstimate, spec: RunSpec, job: Job[Unit, Summary], context: RunContext
) -> CostEstimate:
    if not (expected.most_calls and context.users):
        return expected
    return replace(
        expected,
        users=len(context.users),
        eligible=len(
            job.population.order if isinstance(job, Runner) else context.dataset.train_counts
        ),
        runs=spec.runs if isinstance(spec, Design) else 0,
    )
