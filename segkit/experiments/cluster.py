"""The workers of a dask cluster. Each checks that it has the very files that the run was given."""

import socket
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from segkit.core.errors import SegkitError
from segkit.core.notes import note
from segkit.formats.files import digest

_KEPT = "Finished recordings are kept, and the same sweep resumes"


class LacksDataError(Exception):
    """Raised on a worker. Its arguments are the worker's address, its name in words, and what is wrong."""


class Cluster:
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._unfit: dict[str, str] = {}
        self._is_waiting = False

    def submit(self, job: Any) -> Future[Any]:
        fit = {"workers": list(self._threads()), "allow_other_workers": True} if self._unfit else {}
        with self._connected():
            return self._client.get_executor(pure=False, **fit).submit(_checked, job)

    def count(self) -> int:
        return max(1, sum(self._threads().values()))

    def watch(self) -> None:
        """Say so if there is no worker, and raise if there is no scheduler."""
        is_idle = not self._threads()
        if is_idle and not self._is_waiting:
            note(f"waiting for workers. Start some with: dask worker {self._address}")
        self._is_waiting = is_idle

    def retries(self, error: BaseException) -> bool:
        """Whether a job that ended with this error should go to another worker."""
        if not isinstance(error, LacksDataError):
            self._threads()  # a lost scheduler is not the job's failure
            return False
        address, name, problem = error.args
        if address not in self._unfit:
            self._unfit[address] = f"{name} {problem}"
            note(f"{name} {problem}, so it gets no work")
        if not self._threads():
            raise SegkitError(f"no worker has the data: {self._unfit[address]}. Copy it to that path. {_KEPT}")
        return True

    def _threads(self) -> dict[str, int]:
        with self._connected():
            return {worker: count for worker, count in self._client.nthreads().items() if worker not in self._unfit}

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            if self._client.status != "running":
                raise OSError(self._client.status)
            yield
        except Exception as error:
            raise SegkitError(f"the scheduler at {self._address} went away. {_KEPT}") from error


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    try:
        from distributed import Client
    except ImportError as error:
        raise SegkitError('--scheduler needs dask. In your copy of segkit, run: pip install ".[cluster]"') from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SegkitError(f"no dask scheduler answers at {address}. Start one with `dask scheduler`") from error
    with client:
        yield Cluster(client, address)


def _checked(job: Any) -> Any:
    from distributed import get_worker

    digests: Mapping[Path, str] = job.digests
    for path, expected in digests.items():
        status = path.stat() if path.exists() else None
        if status is None or _digest(path, status.st_size, status.st_ctime_ns) != expected:
            address = get_worker().address
            problem = f"has other contents in {path}" if status else f"lacks {path}"
            raise LacksDataError(address, f"the worker {address} on {socket.gethostname()}", problem)
    return job()


@lru_cache(maxsize=100_000)
def _digest(path: Path, _size: int, _changed: int) -> str:
    return digest(path)
