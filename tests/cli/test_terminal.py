"""Colour, and names that try to steer a terminal or break JSON."""

import contextlib
import fcntl
import os
import pty
import re
import struct
import subprocess
import termios
from pathlib import Path

import pytest
from binaries import ar, cubin, elf, write
from packages import tar
from runner import A100

ESCAPE = "\x1b["
CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
HOSTILE = {
    "escape": b"\x1b[2J\x07",
    "newline": b"\nforged",
    "c1 control": "\x9b2J".encode(),
    "right-to-left marks": "\u200f\u061c".encode(),
    "direction overrides": "\u202e\u2067".encode(),
    "invalid utf-8": b"\xff\xc0\xaf",
    "quote": b'"%s%n',
}


def on_terminal(tool, *arguments, columns=0, **variables):
    reader, writer = pty.openpty()
    fcntl.ioctl(writer, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    environment = {**tool.environment, **variables}
    output = b""
    with subprocess.Popen(
        [*tool.command, *arguments], stdout=writer, stderr=writer, env=environment
    ):
        os.close(writer)
        # Linux ends a pseudo-terminal's output with EIO.
        with contextlib.suppress(OSError):
            while chunk := os.read(reader, 4096):
                output += chunk
    os.close(reader)
    return output.decode()


@pytest.mark.posix
@pytest.mark.parametrize(
    "options, variables, coloured",
    [
        ([], {}, True),
        ([], {"NO_COLOR": "1"}, False),
        ([], {"NO_COLOR": ""}, True),
        (["--color=never"], {}, False),
        (["--color=always"], {"NO_COLOR": "1"}, True),
        (["--json"], {}, False),
    ],
)
def test_colour_on_a_terminal(tool, options, variables, coloured):
    output = on_terminal(tool, *options, "--gpu=9.0", write("a.so", elf("sm80")), **variables)
    assert "sm_80" in output and (ESCAPE in output) == coloured


def test_colour_in_a_pipe_only_on_request_and_it_changes_no_word(tool):
    arguments = "--gpu=9.0", write("a.so", elf("sm80"))
    plain, coloured = tool.run(*arguments).out, tool.run("--color=always", *arguments).out
    assert ESCAPE in coloured
    assert re.sub(r"\x1b\[[0-9;]*m", "", coloured) == plain
    assert tool.json("--color=always", *arguments).status == 1


@pytest.mark.posix
def test_a_narrow_terminal_gets_the_same_words_in_shorter_lines(tool):
    arguments = "--color=never", "--gpu=9.0", write("a.so", elf("sm80"))
    output = on_terminal(tool, *arguments, columns=60)
    assert output.split() == tool.run(*arguments).out.split()
    assert max(map(len, output.splitlines())) < 60


@pytest.mark.posix
@pytest.mark.native
def test_long_work_shows_progress_on_a_terminal_only_and_wipes_it(tool):
    tool.install_driver(A100)
    arguments = "--verify", "--timeout=1", write("a.so", elf("sm80", "ptx80"))
    output = on_terminal(tool, "--color=never", *arguments, FAKE_LOAD="hang")
    assert re.search(r"\rverifying container 2 of 2 *\r\r +\rNVIDIA A100", output), output
    assert "verifying" not in tool.run(*arguments, FAKE_LOAD="hang").err


def assert_harmless(tool, *arguments, shown="evil"):
    """The hostile name starts with "evil", which must still be there to read."""
    run = tool.run("--gpu=9.0", *arguments)
    text = (run.out + run.err).replace("\r\n", "\n")
    assert shown in text and not CONTROLS.search(text) and "\nforged" not in text
    report = tool.json("--gpu=9.0", *arguments)
    assert shown in report.out and "\x1b" not in report.out + report.err


@pytest.fixture(params=HOSTILE)
def name(request):
    return os.fsdecode(b"evil" + HOSTILE[request.param])


@pytest.mark.posix
def test_hostile_file_names(tool, name):
    write(Path("tree", name), elf("sm80"))
    write(Path("tree", name + ".cut"), elf("sm80")[:200])
    assert_harmless(tool, "--require=sm_90", "tree", name)


def test_hostile_member_names(tool, name, wine_prefix):
    write("x.tar", tar({name: elf("sm80"), name + ".cut": elf("sm80")[:200]}))
    # On Windows libarchive gives no name at all unless it is valid.
    nameless = wine_prefix and "\udcff" in name
    assert_harmless(tool, "--sizes", "--images", "x.tar", shown="not UTF-8" if nameless else "evil")


def test_hostile_needed_names(tool, name):
    assert_harmless(tool, "--all", write("a.so", elf("sm80", needs=(f"libcuda{name}", name))))


def test_hostile_archive_members(tool, name):
    label = os.fsencode(name).ljust(12, b"x")
    write("a.a", ar({"m" * 12: elf("sm80")}).replace(b"m" * 12, label, 1))
    assert_harmless(tool, "--images", "a.a")


@pytest.mark.parametrize("ending", [b"\x1b[J", b"\xff\xc0\xaf", b'"%n'])
def test_hostile_kernel_names(tool, ending):
    content = cubin("sm80")
    symbol = re.search(rb"\.text\.(\w+)", content)[1]
    write("a.cubin", content.replace(symbol, (b"evil" + ending).ljust(len(symbol), b"x")))
    assert_harmless(tool, "--kernels", "a.cubin")
