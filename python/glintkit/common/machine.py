"""What glintkit can use on this machine."""

import platform
from pathlib import Path
from typing import Any

from glintkit import _core


def _processor() -> str:
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.machine()


def info() -> dict[str, Any]:
    """The version, processor and GPUs. `cuda_problem` says why `auto` cannot use a GPU, if so."""
    return {"version": _core.version, "processor": _processor(), **_core.describe_machine()}
