"""Times fatinspect beside other tools, and prints Markdown. A missed target is no error."""

from __future__ import annotations

import argparse
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

from fatinspect import Fatinspect, ToolError
from suites import SUITES, Bench

TOOLKIT_LIBRARIES = ("libcublasLt", "libcudnn_engines_precompiled", "libcufft")


def absolute(text: str) -> Path:
    """Timed commands run in a scratch directory."""
    return Path(text).absolute()


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("fatinspect", "cuobjdump", "cubloaty", "cuda-lib"):
        parser.add_argument(f"--{name}", type=absolute, required=True)
    parser.add_argument("--torch-lib", type=absolute, help="libtorch_cuda.so, or its directory")
    parser.add_argument("--wheel", type=absolute)
    parser.add_argument("--suite", action="append", choices=SUITES, help="default: all")
    parser.add_argument("--runs", type=positive, default=9)
    parser.add_argument("--limit", type=positive, default=45, help="seconds for cubloaty")
    parser.add_argument("files", type=absolute, nargs="*", help="in place of the usual four")
    return parser.parse_args()


def usual_files(cuda_lib: Path, torch_lib: Path | None) -> list[Path]:
    files = []
    for name in TOOLKIT_LIBRARIES:
        found = sorted(cuda_lib.glob(f"{name}.so*"))
        files += found[-1:]
        if not found:
            print(f"{name} was left out: it is not in {cuda_lib}.", file=sys.stderr)
    if torch_lib:
        files.append(torch_lib / "libtorch_cuda.so" if torch_lib.is_dir() else torch_lib)
    else:
        print("libtorch_cuda was left out: name it with TORCH_LIB=.", file=sys.stderr)
    return files


def version_of(program: Path) -> str:
    said = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    found = re.search(r"\d+\.\d+\.\w+", said)
    return f"{program.name} {found[0] if found else '(no version)'}"


def hardware() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{memory / 2**30:.0f} GiB, {platform.system()} {platform.release()}"
    )


def main() -> int:
    arguments = parse_arguments()
    bench = Bench(
        fatinspect=Fatinspect(arguments.fatinspect),
        cuobjdump=arguments.cuobjdump,
        cubloaty=arguments.cubloaty,
        files=arguments.files or usual_files(arguments.cuda_lib, arguments.torch_lib),
        cuda_lib=arguments.cuda_lib,
        wheel_path=arguments.wheel,
        runs=arguments.runs,
        limit_seconds=arguments.limit,
    )
    try:
        tools = map(version_of, (arguments.fatinspect, bench.cuobjdump, bench.cubloaty))
        print(f"{hardware()}; load average {os.getloadavg()[0]:.1f} at the start.")
        print(f"{', '.join(tools)}. fatinspect always has `--gpu 9.0 --no-deps`.")
        print("Times are medians, with the number of runs in brackets. MiB is peak memory.")
        for suite in arguments.suite or SUITES:
            SUITES[suite](bench)
    except (ToolError, OSError) as cause:
        print(f"bench: {cause}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
