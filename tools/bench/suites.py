"""What is timed against what, and the targets."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cuobjdump import looks_at
from fatinspect import Fatinspect, sass_list
from table import Table, Target
from timing import Job, Timing, measure, warm

OTHER_BUDGET_SECONDS = 2
SCALING_FILES = 1000
SCALING_SAMPLE = Path(__file__).resolve().parents[2] / "tests/fixtures/built/programs/both90"
CUOBJDUMP_LOOP = 'tool=$1; shift; for file; do "$tool" -lelf "$file"; done; exit 0'


def label(path: Path) -> str:
    return f"{path.name}, {path.stat().st_size / 1e6:,.0f} MB"


@dataclass(frozen=True)
class Bench:
    fatinspect: Fatinspect
    cuobjdump: Path
    cubloaty: Path
    files: list[Path]
    cuda_lib: Path
    runs: int
    limit_seconds: int

    def time_ours(self, *arguments: str | Path, cold: Sequence[Path] = ()) -> Timing:
        return self.fatinspect.time(arguments, self.runs, cold)

    def time_other(self, job: Job, cold: Sequence[Path] = ()) -> Timing:
        return measure(job, self.runs, OTHER_BUDGET_SECONDS, cold)

    def hidden_code(self, path: Path) -> str | None:
        """Tools that read only the usual sections do next to no work on a file such as cuFFT."""
        containers = self.fatinspect.report(path, "--images")["containers"]
        return None if all(map(looks_at, containers)) else "only fatinspect finds its code"

    def race(
        self,
        table: Table,
        path: Path,
        options: Sequence[str],
        other: Job,
        *,
        cold: bool = False,
        unlike: str | None = None,
    ) -> None:
        if not cold:
            warm([path])
        evicted = [path] if cold else []
        ours = self.time_ours(*options, path, cold=evicted)
        name = f"{label(path)}, {'cold' if cold else 'warm'}"
        table.add(name, ours, self.time_other(other, evicted), unlike)

    def listing(self) -> None:
        target = Target(speedup=150, peak_mib=16)
        table = Table("List and verdict", "`fatinspect`", "`cuobjdump -lelf`", target)
        for path in self.files:
            other = Job([self.cuobjdump, "-lelf", path])
            for cold in (False, True):
                self.race(table, path, [], other, cold=cold, unlike=self.hidden_code(path))

    def deep(self) -> None:
        table = Table("Deep check", "`--deep`", "`cat`", Target(multiple=1.5))
        for path in self.files:
            for cold in (False, True):
                self.race(table, path, ["--deep"], Job(["cat", path]), cold=cold)

    def kernels(self) -> None:
        """cuobjdump reads the cubins of every architecture, so fatinspect is asked for them too."""
        target = Target(peak_mib=512)
        table = Table("Kernels", "`--kernels`", "`cuobjdump -symbols`", target)
        for path in self.files:
            other = Job([self.cuobjdump, "-symbols", path])
            options = ["--kernels", "--arch", sass_list(self.fatinspect.report(path, "--images"))]
            self.race(table, path, options, other, unlike=self.hidden_code(path))

    def sizes(self) -> None:
        """cubloaty always sizes each kernel, so it is set against that as well."""
        table = Table("Sizes", "`fatinspect`", "`cubloaty`", Target())
        for path in self.files:
            warm([path])
            other = self.time_other(Job([self.cubloaty, path], limit_seconds=self.limit_seconds))
            for options in (["--sizes"], ["--sizes", "--kernels"]):
                name = f"{label(path)}, warm, `{' '.join(options)}`"
                table.add(name, self.time_ours(*options, path), other, self.hidden_code(path))

    def extract(self) -> None:
        table = Table("Extraction", "`--extract`", "`cuobjdump -xelf all`", Target(speedup=3))
        for path in self.files:
            targets = sass_list(self.fatinspect.report(path, "--images"))
            options = ["--extract", ".", "--arch", targets]
            other = Job([self.cuobjdump, "-xelf", "all", path])
            self.race(table, path, options, other, unlike=self.hidden_code(path))

    def directory(self) -> None:
        target = Target(speedup=100, peak_mib=64)
        table = Table("Directory", "`fatinspect`", "`cuobjdump -lelf` on each", target)
        files = sorted({path.resolve() for path in self.cuda_lib.rglob("*") if path.is_file()})
        warm(files)
        ours = self.time_ours(self.cuda_lib)
        loop = self.time_other(Job(["sh", "-c", CUOBJDUMP_LOOP, "sh", self.cuobjdump, *files]))
        size = sum(path.stat().st_size for path in files)
        table.add(f"{len(files)} files, {size / 1e6:,.0f} MB, warm", ours, loop)

    def time_copies(self, count: int) -> Timing:
        """Links would not do: each file is read once, whatever leads to it."""
        with tempfile.TemporaryDirectory(prefix="fatbin-bench-") as root:
            for number in range(count):
                directory = Path(root, str(number // 100))
                directory.mkdir(exist_ok=True)
                shutil.copyfile(SCALING_SAMPLE, directory / str(number))
            return self.time_ours(root)

    def scaling(self) -> None:
        few, many = SCALING_FILES, 10 * SCALING_FILES
        # Linear growth is 10; the rest allows for noise.
        table = Table("Scaling", f"{many:,} files", f"{few:,} files", Target(multiple=11))
        table.add("copies of a small program, warm", self.time_copies(many), self.time_copies(few))


SUITES = {
    "list": Bench.listing,
    "deep": Bench.deep,
    "kernels": Bench.kernels,
    "sizes": Bench.sizes,
    "extract": Bench.extract,
    "directory": Bench.directory,
    "scaling": Bench.scaling,
}
