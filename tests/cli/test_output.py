"""--output."""

import json
from pathlib import Path

import pytest
from binaries import elf, ptx, write
from packages import zipped


def test_the_report_goes_to_the_file_and_replaces_an_earlier_one(tool):
    write("report", b"An earlier and much longer report.\n" * 1000)
    run = tool.run("--json", "--gpu=9.0", "--output=report", write("a.so", elf("sm80")))
    assert (run.status, run.out) == (1, "")
    assert json.loads(Path("report").read_text())["exit_status"] == 1


@pytest.mark.parametrize(
    "content, arguments",
    [
        (elf("sm80"), ["."]),
        (zipped({"a.so": elf("sm80")}), []),
        (ptx(80, b"k"), ["."]),
        (b"NVIDIA A100", ["--machine=precious", "--describe"]),
        (b"print(1)", ["--run", "--", "python3", "precious"]),
    ],
    ids=["library", "wheel", "ptx", "machine", "script"],
)
def test_no_input_and_no_binary_is_replaced(tool, content, arguments):
    run = tool.run("--output", write("precious", content), *arguments)
    assert (run.status, Path("precious").read_bytes()) == (2, content)
    assert "precious" in run.err and "--output" in run.err
