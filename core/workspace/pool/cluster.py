"""Workers on a Dask cluster. They need Traitscope installed, and share no disk with the owner."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from typing import Any

from ...domain import RunStopped
from .messages import Submit, WorkerSetup, build

_SECONDS = 15  # to reach the scheduler, and for it to have a worker


@contextmanager
def cluster_workers(address: str, run_id: str, setup: WorkerSetup) -> Iterator[tuple[Submit, int]]:
    """Connect to a Dask scheduler, and set its workers up for a run while the block lasts.

    Yields a function that submits a chunk, and the number of threads that the cluster has now.
    """
    try:
        from distributed import Client
        from distributed.utils import silence_logging_cmgr
    except ImportError as error:
        raise RunStopped(
            "A scheduler needs the `cluster` extra: pip install 'traitscope[cluster]'"
        ) from error
    try:
        client = Client(address, timeout=_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RunStopped(f"Can't reach a Dask scheduler at {address}: {error}") from error
    call, plugin = _remote_parts(run_id, setup.plain())
    with silence_logging_cmgr(logging.CRITICAL), client:  # it logs a lost scheduler at length
        try:
            client.wait_for_workers(1, timeout=_SECONDS)
        except TimeoutError as error:
            raise RunStopped(f"The Dask scheduler at {address} has no workers.") from error
        refusals = [refusal for refusal in client.run(call, "").values() if refusal]
        if refusals:
            raise RunStopped(min(refusal["stop"] for refusal in refusals))
        client.register_plugin(plugin)
        try:
            submit = partial(client.get_executor(pure=False).submit, call, "work", run_id)
            yield submit, sum(client.nthreads().values())
        finally:
            if client.status == "running":
                with suppress(OSError):
                    client.unregister_worker_plugin(plugin.name)


def _remote_parts(run_id: str, worker_setup: dict[str, Any]) -> tuple[Callable[..., Any], Any]:
    """Make a function that calls the `worker` module, and a plugin that sets up each worker.

    They are defined inside this function so that Dask sends their code, not a reference to it. The
    scheduler then needs no Traitscope, and a worker that has another version, or none, can still
    say so. Given no function's name, `call` only checks the version.
    """
    from distributed import WorkerPlugin

    ours = build()

    def call(function: str, *arguments: Any) -> Any:
        import socket

        package = "traitscope.core.workspace.pool"
        try:
            theirs = f"Traitscope {import_module(f'{package}.messages').build()}"
        except ImportError as error:
            theirs = f"no Traitscope that works on a cluster ({error})"
        if theirs != f"Traitscope {ours}":
            return {
                "stop": f"A worker on {socket.gethostname()} has {theirs}, and this is Traitscope "
                f"{ours}. Install the same on every worker, restart them, and resume."
            }
        if not function:
            return None
        return getattr(import_module(f"{package}.worker"), function)(*arguments)

    class SetupPlugin(WorkerPlugin):
        name = f"traitscope-{run_id}"

        def setup(self, worker: Any) -> None:
            call("set_up", run_id, worker_setup)

        def teardown(self, worker: Any) -> None:
            call("tear_down", run_id)

    return call, SetupPlugin()
