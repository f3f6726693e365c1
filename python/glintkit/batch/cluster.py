"""Runs jobs on a Dask cluster whose workers see the same files."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from glintkit import _core


def _workers_by_machine(client: Any) -> dict[str, list[str]]:
    """Names each worker by the address of its nanny, the Dask process that restarts it.

    That address outlasts a restart, unlike the worker's own.
    """
    machines: dict[str, list[str]] = {}
    for address, worker in client.scheduler_info(n_workers=-1)["workers"].items():
        machines.setdefault(worker["host"], []).append(worker["nanny"] or address)
    return {host: sorted(workers) for host, workers in machines.items()}


def _rank(worker: str, first: Sequence[str], present: Sequence[str]) -> int:
    """A worker's number on its machine, which chooses its GPU.

    The `first` workers, which were there at the start, keep their numbers. A newcomer takes a
    number that one of them vacated, or else a new one.
    """
    if worker in first:
        return first.index(worker)
    newcomers = [each for each in present if each not in first]
    vacant = [rank for rank, each in enumerate(first) if each not in present]
    return [*vacant, *range(len(first), len(present))][newcomers.index(worker)]


def _user_chose_threads(has_nanny: bool) -> bool:
    """A nanny sets OMP_NUM_THREADS to 1, unless it was itself started with that variable."""
    chosen = os.environ.get("OMP_NUM_THREADS")
    if chosen != "1" or not has_nanny:
        return bool(chosen)
    return b"OMP_NUM_THREADS=1" in Path(f"/proc/{os.getppid()}/environ").read_bytes().split(b"\0")


def _on_worker(job: Callable[[str], Any], device: str, first: Mapping[str, list[str]]) -> Any:
    """The workers of one machine divide its cores, and take its GPUs in turn."""
    from dask.system import CPU_COUNT  # type: ignore[import-not-found, unused-ignore]
    from distributed import get_client, get_worker

    worker = get_worker()
    own = worker.nanny or worker.address
    host, present = next(
        each for each in _workers_by_machine(get_client()).items() if own in each[1]
    )
    if not _user_chose_threads(has_nanny=bool(worker.nanny)):
        share = len(range(present.index(own), CPU_COUNT, len(present)))
        _core.set_thread_count(max(share, 1))
    gpus = [index for index, gpu in enumerate(_core.list_gpus()) if not gpu["problem"]]
    if gpus and device in ("auto", "cuda"):
        gpu = gpus[_rank(own, first.get(host, []), present) % len(gpus)]
        with suppress(RuntimeError):  # if it cannot run a kernel, the job chooses as usual
            device = f"cuda:{_core.choose_gpu(f'cuda:{gpu}')}"
    return job(device)


def run_on_cluster(
    address: str, jobs: Mapping[str, Callable[[str], Any]], device: str
) -> Iterator[tuple[str, Any]]:
    """Yields each job's name as it ends, with its exception or None. A job takes a device.

    The scheduler gives a dead worker's jobs to the others, and fails one that kills several.
    """
    try:
        import distributed
    except ImportError:
        raise RuntimeError("a scheduler needs Dask: pip install 'glintkit[cluster]'") from None
    with distributed.Client(address, set_as_default=False) as client:
        if not (first := _workers_by_machine(client)):
            raise RuntimeError(f"the scheduler at {address} has no workers")
        futures = {
            client.submit(_on_worker, job, device, first, pure=False): name
            for name, job in jobs.items()
        }
        for future in distributed.as_completed(futures, loop=client.loop):
            if future.cancelled():
                raise RuntimeError(
                    f"the scheduler at {address} was lost; run the batch again to resume"
                )
            yield futures[future], future.exception()
