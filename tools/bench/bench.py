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
from headline import Headline
from suites import SUITES, Bench

USUAL_LIBRARIES = ("libcublasLt", "libcudnn_engines_precompiled", "libcufft", "libtorch_cuda")


def absolute(text: str) -> Path:
    """Timed commands run in a scratch directory."""
    return Path(text).absolute()


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=absolute, action="append", required=True)
    for name in ("cuobjdump", "cubloaty", "cuda-lib", "torch-env", "wheel"):
        parser.add_argument(f"--{name}", type=absolute, required=True)
    parser.add_argument("--suite", action="append", choices=["headline", *SUITES], required=True)
    parser.add_argument("--runs", type=positive, default=15)
    parser.add_argument("--limit", type=positive, default=45, help="seconds for cubloaty")
    parser.add_argument("files", type=absolute, nargs="*", help="in place of the usual four")
    return parser.parse_args()


def find_library(name: str, *directories: Path) -> Path:
    for directory in directories:
        if found := sorted(directory.rglob(f"{name}.so*")):
            return found[-1]
    raise ToolError(f"{name} is not in {' or '.join(map(str, directories))}")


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


def run_suite(suite: str, arguments: argparse.Namespace) -> None:
    places = arguments.cuda_lib, arguments.torch_env
    if suite == "headline":
        Headline(
            builds=arguments.build,
            cuobjdump=arguments.cuobjdump,
            cublas_lt=find_library("libcublasLt", *places),
            wheel=arguments.wheel,
            environment=arguments.torch_env,
            runs=arguments.runs,
        ).run()
        return
    bench = Bench(
        fatinspect=Fatinspect(arguments.build[0] / "fatinspect"),
        cuobjdump=arguments.cuobjdump,
        cubloaty=arguments.cubloaty,
        files=arguments.files or [find_library(name, *places) for name in USUAL_LIBRARIES],
        cuda_lib=arguments.cuda_lib,
        runs=arguments.runs,
        limit_seconds=arguments.limit,
    )
    SUITES[suite](bench)


def main() -> int:
    arguments = parse_arguments()
    try:
        tools = [*(build / "fatinspect" for build in arguments.build), arguments.cuobjdump]
        print(f"{hardware()}; load average {os.getloadavg()[0]:.1f} at the start.")
        print(f"{', '.join(map(version_of, tools))}. fatinspect always has `--gpu 9.0 --no-deps`.")
        print("Times are medians, with the number of runs in brackets. MiB is peak memory.")
        for suite in arguments.suite:
            run_suite(suite, arguments)
    except (ToolError, OSError) as cause:
        print(f"bench: {cause}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
