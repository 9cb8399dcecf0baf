"""Where jobs run: in processes on this machine, or on a dask cluster."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any

from segkit.core.errors import SegkitError, UsageError
from segkit.experiments.cluster import connected

_PATIENCE_SECONDS = 2

# One thread a worker: sums are then taken in one order, so scores do not depend on the number of workers.
_ENVIRONMENT = {
    **{f"{name}_NUM_THREADS": "1" for name in ("OMP", "MKL", "OPENBLAS", "NUMBA")},
    "VECLIB_MAXIMUM_THREADS": "1",
    "LOKY_MAX_MEMORY_LEAK_SIZE": "4e9",  # by default, importing torch counts as a leak and restarts the worker
}


@dataclass(frozen=True)
class Workers:
    submit: Callable[[Any], Future[Any]]
    count: Callable[[], int]
    watch: Callable[[], None] = lambda: None
    """Is called while nothing finishes, and raises if nothing will."""
    retries: Callable[[BaseException], bool] = lambda _: False
    """Whether an error is the worker's and not the job's."""

    def run[J: Any](self, jobs: Iterable[J]) -> Iterator[tuple[J, Any]]:
        """Each job with its result, as they finish. A job is a callable whose `lost` gives its result if it fails."""
        waiting, flying = iter(jobs), dict[Future[Any], J]()
        suspects: list[J] = []
        while True:
            if not suspects:
                flying |= {self.submit(job): job for job in islice(waiting, max(0, 2 * self.count() - len(flying)))}
            if not flying and not suspects:
                return
            if not flying:  # a process died and took every job in flight with it: find the culprit by going alone
                job = suspects.pop()
                error = (future := self.submit(job)).exception()
                died = SegkitError("its worker process died, perhaps for lack of memory. Try fewer --jobs")
                yield job, job.lost(died if isinstance(error, BrokenExecutor) else error) if error else future.result()
                continue
            if not (finished := wait(flying, _PATIENCE_SECONDS, FIRST_COMPLETED).done):
                self.watch()
            for future in finished:
                job, error = flying.pop(future), None if future.cancelled() else future.exception()
                if future.cancelled():
                    raise SegkitError("the scheduler went away. Finished recordings are kept; a sweep resumes")
                if error and self.retries(error):
                    flying[self.submit(job)] = job
                elif isinstance(error, BrokenExecutor):
                    suspects.append(job)
                else:
                    yield job, job.lost(error) if error else future.result()


@contextmanager
def workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[Workers]:
    """`jobs` local processes, one a core by default, or the workers of the dask scheduler at that address."""
    if jobs is not None and jobs < 1:
        raise UsageError(f"--jobs must be at least 1, not {jobs}")
    if scheduler:
        with connected(scheduler) as cluster:
            yield Workers(cluster.submit, cluster.count, cluster.watch, cluster.retries)
    else:
        with _processes(jobs) as found:
            yield found


@contextmanager
def _processes(jobs: int | None) -> Iterator[Workers]:
    import loky

    count = min(jobs or loky.cpu_count(), 4 * loky.cpu_count())
    started: list[Any] = []

    def submit(job: Any) -> Future[Any]:
        executor = loky.get_reusable_executor(count, timeout=30, initializer=_settle, env=_ENVIRONMENT)
        started[:] = [executor]
        return executor.submit(job)

    try:
        yield Workers(submit, lambda: count)
    except BaseException:
        for executor in started:
            executor.shutdown(kill_workers=True)
        raise


def _settle() -> None:
    """Leave Ctrl-C and stdout to the driver, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)

    def watch(driver: int) -> None:
        while os.getppid() == driver:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, args=[os.getppid()], daemon=True).start()
