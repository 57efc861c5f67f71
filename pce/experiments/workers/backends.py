"""Where jobs run: in this process, on this machine's cores, or on a Dask cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from time import monotonic

from pce.clock import Halt
from pce.envs.errors import InputError
from pce.experiments.workers.job import Failed, Finished, Job
from pce.experiments.workers.pool import RunConfig, run_job, stop_workers

_CONNECT_SECONDS = 10


@dataclass(frozen=True, slots=True)
class Backend:
    submit: Callable[[Job], Future[Finished | Failed]]
    width: Callable[[], int]  # how many jobs can run at once just now
    faults: tuple[type[Exception], ...] = ()  # what its futures raise when the backend fails
    stop: Callable[[], None] = lambda: None  # ends the jobs under way, and waits until they have


@contextmanager
def inline() -> Iterator[Backend]:
    """No process to start and no time limit, and `breakpoint()` works."""

    def submit(job: Job) -> Future[Finished | Failed]:
        future: Future[Finished | Failed] = Future()
        future.set_result(job.run())
        return future

    yield Backend(submit, lambda: 1)


@contextmanager
def local(config: RunConfig, workers: int) -> Iterator[Backend]:
    threads = ThreadPoolExecutor(workers)  # each waits for one process

    def stop() -> None:
        stop_workers(config)
        threads.shutdown()

    try:
        yield Backend(lambda job: threads.submit(run_job, config, job), lambda: workers, stop=stop)
    finally:
        stop()


@contextmanager
def cluster(config: RunConfig, address: str) -> Iterator[Backend]:
    try:
        dask = import_module("distributed")
    except ImportError:
        raise InputError("scheduler: this needs Dask: pip install '.[cluster]'") from None
    try:  # a client that is given a malformed address hangs as it closes
        dask.comm.get_address_host_port(address, strict=True)
    except (ValueError, NotImplementedError):
        raise InputError(f"scheduler: {address!r} is no address like tcp://HOST:8786.") from None
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"scheduler: {error}") from None
    except OSError:
        raise Halt(
            f"no Dask scheduler answers at {address}. Is `dask scheduler` running?"
        ) from None

    threads, asked = 0, -1.0

    def width() -> int:
        nonlocal threads, asked
        if monotonic() - asked > 1:  # workers come and go
            threads, asked = sum(client.nthreads().values()), monotonic()
        return threads

    def submit(job: Job) -> Future[Finished | Failed]:
        if client.status != "running":
            raise ConnectionError("the scheduler is gone")
        future: Future[Finished | Failed] = executor.submit(run_job, config, job)
        return future

    with client:
        executor = client.get_executor(pure=False)
        try:
            yield Backend(submit, width, (dask.KilledWorker, OSError, ImportError))
        finally:
            with suppress(Exception):  # workers that cannot be told end when they have been idle
                if client.status == "running":
                    client.run(stop_workers, config, on_error="ignore")
