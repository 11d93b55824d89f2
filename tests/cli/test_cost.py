"""What large inputs cost, counted rather than timed."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from binaries import PTX, container, elf, image, ptx, write

pytestmark = [pytest.mark.posix, pytest.mark.native]


def run_and_count(tool, *arguments):
    """The read calls and the peak memory, in KiB, of a run that writes to "report"."""
    with open("report", "wb") as report:
        process = subprocess.Popen([*tool.command, *arguments], stdout=report, env=tool.environment)
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    reads = int(re.search(r"syscr: (\d+)", Path(f"/proc/{process.pid}/io").read_text())[1])
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0
    return reads, usage.ru_maxrss


def test_a_library_that_programs_share_is_read_once(tool):
    large = container(image(PTX, 80, ptx(80, b"k").ljust(70_000)))
    write("libshared.so", elf(*[large] * 300))
    program = elf(needs=("libshared.so",), rpath="$ORIGIN", program=True)
    programs = [write(f"app{n}", program) for n in range(20)]
    one, _ = run_and_count(tool, "--gpu=8.0", programs[0])
    twenty, _ = run_and_count(tool, "--gpu=8.0", *programs)
    assert 300 < one < twenty < 2 * one


def test_memory_does_not_grow_with_the_list_of_images(tool):
    if b"__asan_init" in Path(tool.command[0]).read_bytes():
        pytest.skip("the sanitizer keeps what is freed")
    write("many.fatbin", container(image(PTX, 80, ptx(80, b"k"))) * 100_000)
    _, plain = run_and_count(tool, "--gpu=8.0", "--json", "many.fatbin")
    _, listed = run_and_count(tool, "--gpu=8.0", "--json", "--images", "many.fatbin")
    assert (listed - plain) * 1024 < os.path.getsize("report") / 4
