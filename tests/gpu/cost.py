"""cost.py BUILD [PAIRS] measures what --run adds to a launch, and to the start of PyTorch."""

import math
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROUNDS = 30
WORKLOADS = [sys.executable, Path(__file__).with_name("workloads.py")]


def start(command):
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)


def in_turn(pair, turn):
    """Neither side of a pair is always the first."""
    return pair[::-1] if turn % 2 else pair


def show(title, unit, scale, alone, watched):
    """By logarithms, a disturbance weighs the same on either side."""
    changes = [100 * math.log(after / before) for before, after in zip(alone, watched)]
    print(
        f"{title}: {scale * statistics.geometric_mean(alone):.3f} {unit} alone,",
        f"{scale * statistics.geometric_mean(watched):.3f} watched,",
        f"{100 * math.expm1(statistics.mean(changes) / 100):+.2f}%",
        f"(standard error {statistics.stdev(changes) / len(changes) ** 0.5:.2f})",
        flush=True,
    )


def measure_hook(tool, program):
    lines = subprocess.check_output([*tool, program]).splitlines()
    alone, watched = zip(*(map(float, line.split()) for line in lines))
    show("A launch through the driver API", "us", 1e6, alone, watched)


def time_launches(process):
    process.stdin.write(b"\n")
    return float(process.stdout.readline())


def measure_launches(tool, pairs):
    """Processes differ by more than the cost, so many of each kind take turns on one core."""
    command = [*WORKLOADS, "launches"]
    lines = [("alone", command), ("watched", [*tool, *command])]
    kinds = {start(line): kind for pair in range(pairs) for kind, line in in_turn(lines, pair)}
    processes = list(kinds)
    times = {process: [] for process in processes}
    for process in processes:
        time_launches(process)
    for turn in range(ROUNDS):
        for process in in_turn(processes, turn):
            times[process].append(time_launches(process))
    medians = {"alone": [], "watched": []}
    for process, kind in kinds.items():
        medians[kind].append(statistics.median(times[process]))
    show("A launch from PyTorch", "us", 1e6, **medians)
    for process in processes:
        process.stdin.close()
    for process in processes:
        process.wait()


def time_start(command):
    began = time.perf_counter()
    with start(command) as process:
        assert process.stdout.readline() == b"8.0\n"
        first_result = time.perf_counter() - began
    return first_result, time.perf_counter() - began


def measure_start(tool, pairs):
    command = [*WORKLOADS, "first_result"]
    alone, watched = [], []
    time_start([*tool, *command])
    for turn in range(pairs):
        for times, line in in_turn([(alone, command), (watched, [*tool, *command])], turn):
            times.append(time_start(line))
    for column, title in enumerate(["PyTorch, to its first result", "The same, to the very end"]):
        show(title, "s", 1, [row[column] for row in alone], [row[column] for row in watched])


def main(build, pairs="12"):
    tool = [Path(build, "fatinspect"), f"--output={os.devnull}", "--run", "--"]
    measure_hook(tool, Path(build, "gpu/launches"))
    measure_launches(tool, int(pairs))
    measure_start(tool, int(pairs))


if __name__ == "__main__":
    main(*sys.argv[1:])
