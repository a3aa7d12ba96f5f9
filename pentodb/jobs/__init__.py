"""Runs batches of work on local cores or on a Dask cluster. Knows nothing of the game."""

from pentodb.errors import InputError
from pentodb.jobs.local import LocalRunner
from pentodb.jobs.runner import Runner

__all__ = ["Runner", "open_runner"]


def open_runner(workers: int | None = None, scheduler: str | None = None) -> Runner:
    """A runner for a `with` block: on `workers` threads, or on the scheduler's workers."""
    if scheduler is None:
        return LocalRunner(workers)
    try:
        from pentodb.jobs.cluster import ClusterRunner
    except ModuleNotFoundError as error:
        if error.name not in ("dask", "distributed"):
            raise
        raise InputError("a scheduler needs Dask: install pentodb[cluster]") from None
    return ClusterRunner(scheduler)
