"""Making the job that a spec describes."""

from ..datasets import Dataset
from ..domain import Unavailable
from .context import RunContext
from .job import Job
from .kinds import kind_named
from .spec import RunSpec


def require_users(kind: str, dataset: Dataset | None) -> None:
    """Raise `Unavailable` for a kind of run that one person's history cannot support."""
    why = kind_named(kind).needs_many
    if why and dataset and dataset.one_person:
        raise Unavailable(
            f"{why}, and '{dataset.name}' is one person's history. Choose a dataset of many "
            "users, such as movielens-small."
        )


def make_job(spec: RunSpec, context: RunContext) -> Job:
    """Check a spec against the context's data, and return its work, not yet started."""
    dataset = context.dataset if context.has_dataset else None
    require_users(spec.kind, dataset)
    job: Job = kind_named(spec.kind).job_class(spec.on(dataset), context)
    return job
