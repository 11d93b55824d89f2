"""Wall time and peak memory of a command."""

from __future__ import annotations

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

# A child of Python starts with Python's size as its ru_maxrss. A child of GNU time does not.
GNU_TIME = "/usr/bin/time"
STATUS_TIMED_OUT = 124
# Above this, the millisecond that GNU time adds is lost in the noise.
SLOW_SECONDS = 1.0
CHUNK = 1 << 20


@dataclass(frozen=True)
class Job:
    """A command. Each run starts in an empty directory of its own, which is then removed."""

    command: Sequence[str | Path]
    succeeded: Callable[[int], bool] = lambda status: status == 0
    limit_seconds: int | None = None


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mib: float
    runs: int
    status: int
    timed_out: bool
    failed: bool


def warm(paths: Sequence[Path]) -> None:
    for path in paths:
        with path.open("rb", buffering=0) as file:
            while file.read(CHUNK):
                pass


def evict(paths: Sequence[Path]) -> None:
    """Drops the files from this kernel's page cache. A hypervisor may still hold them."""
    for path in paths:
        with path.open("rb") as file:
            os.fdatasync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def run_once(command: Sequence[str | Path], cold: Sequence[Path]) -> tuple[float, int]:
    evict(cold)
    with tempfile.TemporaryDirectory(prefix="fatbin-bench-") as directory:
        start = time.perf_counter()
        status = subprocess.call(
            command, cwd=directory, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        return time.perf_counter() - start, status


def measure(job: Job, runs: int, budget_seconds: float, cold: Sequence[Path] = ()) -> Timing:
    """The median of up to so many runs; no further one starts once the budget is spent."""
    limit = ["timeout", str(job.limit_seconds)] if job.limit_seconds else []
    with tempfile.NamedTemporaryFile("r") as usage:
        first, status = run_once([GNU_TIME, "-f%M", "-o", usage.name, *limit, *job.command], cold)
        peak_mib = int(usage.read().split()[-1]) / 1024
    timed_out = bool(limit) and status == STATUS_TIMED_OUT
    times = [first] if first > SLOW_SECONDS else []
    while job.succeeded(status) and len(times) < runs and sum(times) < budget_seconds:
        seconds, status = run_once(job.command, cold)
        times.append(seconds)
    times = times or [first]
    failed = not timed_out and not job.succeeded(status)
    return Timing(statistics.median(times), peak_mib, len(times), status, timed_out, failed)
