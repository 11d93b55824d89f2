"""--run on Windows, where the tool is the command's debugger."""

import subprocess
import time
from pathlib import Path

import pytest
from binaries import mingw, write
from runner import H100, HANG_SECONDS
from watching import command_line, report_in, watch, watch_as_text

pytestmark = pytest.mark.wine
# Each word of its command line is a step.
PROGRAM = r"""#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>
static LONG CALLBACK recover(EXCEPTION_POINTERS *exception) {
    if (exception->ExceptionRecord->ExceptionCode != 0xe0000001)
        return EXCEPTION_CONTINUE_SEARCH;
    printf("recovered");
    return EXCEPTION_CONTINUE_EXECUTION;
}
static void start(char *line, DWORD patience) {
    STARTUPINFOA startup = { sizeof(startup) };
    PROCESS_INFORMATION child;
    CreateProcessA(0, line, 0, 0, 0, patience ? 0 : DETACHED_PROCESS, 0, 0, &startup, &child);
    WaitForSingleObject(child.hProcess, patience);
}
int main(int argc, char **argv) {
    SetErrorMode(SEM_NOGPFAULTERRORBOX);
    for (char **step = argv + 1; *step; step++) {
        if (!strcmp(*step, "load")) FreeLibrary(LoadLibraryA(*++step));
        else if (!strcmp(*step, "child")) start(*++step, INFINITE);
        else if (!strcmp(*step, "leave")) start(*++step, 0);
        else if (!strcmp(*step, "await")) for (step++; GetFileAttributesA(*step) == -1;) Sleep(10);
        else if (!strcmp(*step, "touch")) fclose(fopen(*++step, "w"));
        else if (!strcmp(*step, "copy")) for (int c; (c = getchar()) != EOF;) putchar(c);
        else if (!strcmp(*step, "line")) printf("%s", GetCommandLineA());
        else if (!strcmp(*step, "crash")) *(volatile int *)0 = 0;
        else if (!strcmp(*step, "raise"))
            AddVectoredExceptionHandler(1, recover), RaiseException(0xe0000001, 0, 0, 0);
        else if (!strcmp(*step, "exit")) return atoi(*++step);
    }
}"""


@pytest.fixture(autouse=True)
def program(tool, own_directory):
    tool.install_driver(H100)
    mingw("app.exe", write("app.c", PROGRAM.encode()))


def plugin(name, unit):
    return mingw(name, "-shared", unit=unit)


def test_the_dlls_of_the_command_and_its_children_are_judged(tool):
    plugin("good.dll", "sm90")
    plugin("bad.dll", "sm80")
    plugin("unloaded.dll", "sm80")
    run = watch(tool, ["app.exe", "load", "good.dll", "child", "app.exe load bad.dll", "exit", "9"])
    assert (run.status, run["exit_status"]) == (9, 9)
    assert run.verdicts == {"good.dll": "native", "bad.dll": "fails"}
    assert (run["driver_watched"], run["failures"]) == (False, [])
    assert watch(tool, ["app.exe", "load", "bad.dll"], "--gpu=A100").verdicts == {
        "bad.dll": "native"
    }


def test_it_says_that_driver_errors_are_not_seen(tool):
    done = watch_as_text(tool, ["app.exe"])
    assert (done.returncode, done.stdout) == (0, "")
    assert "errors are not seen" in done.stderr


def test_input_output_and_exceptions_are_the_commands(tool):
    run = watch(tool, ["app.exe", "copy", "raise"], stdin=b"typed ")
    assert (run.status, run.out) == (0, b"typed recovered")


def test_the_command_line_arrives_as_it_was_typed(tool):
    run = watch(tool, ["app.exe", "line", "a b", 'c"d', "", "--json", "--", "e\\"])
    assert run.out == rb'app.exe line "a b" c\"d "" --json -- e' + b"\\"


def test_the_report_comes_after_a_crash(tool):
    plugin("bad.dll", "sm80")
    run = watch(tool, ["app.exe", "load", "bad.dll", "crash"])
    assert (run["exit_status"], run.verdicts) == (0xC0000005, {"bad.dll": "fails"})


def test_a_child_that_outlives_the_command(tool):
    line = command_line(tool, ["app.exe", "leave", "app.exe await go touch late"])
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    subprocess.run(line, env=tool.environment, timeout=HANG_SECONDS, check=True, **quiet)
    write("go", b"")
    assert "still running" in report_in("report.json")["run"]["notes"][0]
    deadline = time.monotonic() + HANG_SECONDS
    while not Path("late").exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_command_that_does_not_exist(tool):
    done = watch_as_text(tool, ["missing.exe"])
    assert (done.returncode, "missing.exe" in done.stderr) == (127, True)
