"""Running fatinspect for its JSON."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from timing import Job, Timing, measure

Report = dict[str, Any]

# The other statuses are verdicts.
STATUS_ERROR = 2
STATUS_HIGHEST = 3
BUDGET_SECONDS = 10


class ToolError(Exception):
    """A tool gave no answer for a file."""


def answered(status: int) -> bool:
    return 0 <= status <= STATUS_HIGHEST and status != STATUS_ERROR


@dataclass(frozen=True)
class Fatinspect:
    program: Path

    def command(self, *arguments: str | Path) -> list[str]:
        """Naming a GPU keeps the live driver's start-up out of every run."""
        return [str(self.program), "--gpu", "9.0", "--no-deps", *map(str, arguments)]

    def time(self, arguments: Sequence[str | Path], runs: int, cold: Sequence[Path]) -> Timing:
        job = Job(self.command(*arguments), answered)
        timing = measure(job, runs, BUDGET_SECONDS, cold)
        if timing.failed:
            raise ToolError(f"status {timing.status} from {' '.join(map(str, job.command))}")
        return timing

    def report(self, path: Path, *options: str | Path) -> Report:
        """The entry of "files" for one binary."""
        done = subprocess.run(self.command("--json", *options, path), capture_output=True)
        if not answered(done.returncode) or not done.stdout:
            cause = done.stderr.decode(errors="replace").strip()
            raise ToolError(cause or f"fatinspect ended with status {done.returncode}")
        files: list[Report] = json.loads(done.stdout)["files"]
        if len(files) != 1 or "!" in files[0]["path"][len(str(path)) :]:
            raise ToolError("not a single binary")
        return files[0]


def sass_list(report: Report) -> str:
    """Every SASS target of a report made with --images, the link stub's too."""
    images = (image for container in report["containers"] for image in container["images"])
    return ",".join(sorted({image["arch"] for image in images if image["kind"] == "sass"}))
