"""--verify, against a fake driver that answers as it is told."""

from pathlib import Path

import pytest
from binaries import elf, fixture, write
from runner import H100


@pytest.fixture(autouse=True)
def machine(tool):
    tool.install_driver(H100)


def test_agreement(tool):
    write("a.so", elf("sm90", "ptx80", "sm90a"))
    report = tool.json("--verify", "a.so", FAKE_LOG="calls")
    assert report.file["verify"] == {"checked": 3, "skipped": 0, "differences": []}
    assert report.status == 0
    assert Path("calls").read_text().split().count("cuModuleLoadData") == 3


def test_a_predicted_failure_is_agreement_too(tool):
    report = tool.json("--verify", write("a.so", elf("sm80")), FAKE_LOAD="209")
    assert report.file["verify"] == {"checked": 1, "skipped": 0, "differences": []}


@pytest.mark.parametrize(
    "answer, unit, container, predicted", [(0, "sm80", 1, 209), (209, "sm90", 0, 0)]
)
def test_a_difference(tool, answer, unit, container, predicted):
    content = elf("sm90", "sm80")
    report = tool.json("--verify", write("a.so", content), FAKE_LOAD=str(answer))
    assert report.file["verify"]["differences"] == [
        {
            "container": container,
            "offset": content.index(fixture(unit)),
            "device": 0,
            "predicted": predicted,
            "actual": answer,
            "outcome": "answered",
        }
    ]


def test_a_difference_exits_1_with_what_a_bug_report_needs(tool):
    run = tool.run("--verify", write("a.so", elf("sm90")), FAKE_LOAD="218")
    assert run.status == 1
    assert all(fact in run.out for fact in ("H100", "580.178.04", "a.so", "sm_90", "218"))


@pytest.mark.parametrize(
    "fault, seconds, outcome", [("crash", 120, "crashed"), ("hang", 1, "timed out")]
)
def test_the_tool_outlives_the_driver_and_goes_on(tool, fault, seconds, outcome):
    write("a.so", elf("sm90", "ptx80"))
    # A sanitizer would turn the driver's crash into a report of its own.
    settings = {"FAKE_LOAD": fault, "ASAN_OPTIONS": "handle_segv=0", "UBSAN_OPTIONS": ""}
    report = tool.json("--verify", f"--timeout={seconds}", "a.so", **settings)
    found = [
        (d["container"], d["actual"], d["outcome"]) for d in report.file["verify"]["differences"]
    ]
    assert (found, report.status) == ([(0, None, outcome), (1, None, outcome)], 1)


def test_each_gpu_is_asked(tool):
    tool.install_driver(H100, "NVIDIA GeForce RTX 3070:8.6")
    report = tool.json("--verify", write("a.so", elf("sm90")))
    assert [difference["device"] for difference in report.file["verify"]["differences"]] == [1]


def test_without_a_gpu_nothing_counts_as_verified(tool):
    run = tool.run("--verify", write("a.so", elf("sm90")), FAKE_CUDA_ERROR="100")
    assert run.status in (2, 3) and "shows no GPU" in run.out + run.err


def test_the_help_says_that_code_goes_to_the_driver(tool):
    assert "device code to the driver" in tool.run("--help").words
