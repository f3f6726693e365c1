"""Runs jobs on a Dask cluster whose workers see the same files."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from glintkit.machine import info


def _on_worker(job: Callable[[str], Any], device: str, ranks: Mapping[object, int]) -> Any:
    """The workers of one machine take its GPUs in turn."""
    from distributed import get_worker

    gpus = [index for index, gpu in enumerate(info()["gpus"]) if not gpu["problem"]]
    if gpus and device in ("auto", "cuda"):
        device = f"cuda:{gpus[ranks.get(get_worker().name, 0) % len(gpus)]}"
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
        seen: Counter[str] = Counter()
        ranks = {}
        for worker in client.scheduler_info(n_workers=-1)["workers"].values():
            ranks[worker["name"]] = seen[worker["host"]]
            seen[worker["host"]] += 1
        if not ranks:
            raise RuntimeError(f"the scheduler at {address} has no workers")
        futures = {
            client.submit(_on_worker, job, device, ranks, pure=False): name
            for name, job in jobs.items()
        }
        for future in distributed.as_completed(futures, loop=client.loop):
            if future.cancelled():
                raise RuntimeError(
                    f"the scheduler at {address} was lost; run the batch again to resume"
                )
            yield futures[future], future.exception()
