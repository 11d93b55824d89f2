"""Trees of files."""

import os
import random

import pytest
from binaries import elf, pe, write
from packages import zipped


@pytest.fixture
def tree():
    write("tree/z/wrong.so", elf("sm80"))
    write("tree/b.dll", pe("sm90"))
    write("tree/a/right.so", elf("sm90"))
    write("tree/a/plain.so", elf())
    write("tree/a/notes.txt", b"Some notes.\n")
    write("tree/empty", b"")
    return ["tree/a/right.so", "tree/b.dll", "tree/z/wrong.so"]


@pytest.mark.parametrize("name", ["tree", "tree/"])
def test_files_with_device_code_are_listed_in_order(tool, tree, name):
    report = tool.json("--gpu=9.0", name)
    assert (report.paths, report.status, report.err) == (tree, 1, "")
    assert "//" not in report.out


def test_all_adds_binaries_without_device_code(tool, tree):
    assert tool.json("--all", "tree").paths == ["tree/a/plain.so", *tree]


def test_arguments_keep_their_order_and_no_file_comes_twice(tool, tree):
    assert tool.json("tree/z", "tree", "tree/z").paths == [tree[2], *tree[:2]]


def test_failures_come_first(tool, tree):
    run = tool.run("--gpu=9.0", "tree")
    assert "right.so" not in run.out[: run.out.index("wrong.so")]
    assert run.line("WILL FAIL") == 0
    assert "plain.so" not in run.out and "notes.txt" not in run.out


@pytest.mark.parametrize("options", [[], ["--json", "--images"], ["--kernels"]])
def test_output_does_not_depend_on_the_number_of_jobs(tool, options):
    numbers = list(range(60))
    random.Random(1).shuffle(numbers)
    for n in numbers:
        write(f"tree/{n % 7}/{n}.dll", pe(*["sm80", "sm90", "ptx80"][n % 3 :]))
    one, four = (tool.run("--gpu=9.0", f"--jobs={jobs}", *options, "tree") for jobs in (1, 4))
    assert one == four and one.status == 1


def test_a_damaged_file_is_reported_among_the_others(tool, tree):
    write("tree/cut.so", elf("sm90")[:-100])
    report = tool.json("--gpu=9.0", "tree")
    assert (report.paths, report.status) == (sorted([*tree, "tree/cut.so"]), 2)


def test_packages_in_a_tree_are_opened_by_their_ending(tool):
    for name in ("x.whl", "x.docx"):
        write(f"tree/{name}", zipped({"a.so": elf("sm80")}))
    assert tool.json("tree").paths == ["tree/x.whl!a.so"]


def test_a_tree_without_device_code(tool):
    os.mkdir("tree")
    report = tool.json("--gpu=9.0", "tree")
    assert (report.paths, report.status) == ([], 3)
    assert "no device code" in tool.run("tree").out.lower()


@pytest.mark.parametrize(
    "pattern, left",
    [
        ("z", [0, 1]),
        ("*.dll", [0, 2]),
        ("wr?ng.so", [0, 1]),
        ("tree/a/*", [1, 2]),
        ("ron", [0, 1, 2]),
    ],
)
def test_exclude(tool, tree, pattern, left):
    assert tool.json(f"--exclude={pattern}", "tree").paths == [tree[n] for n in left]


def test_a_file_is_reported_once_whatever_links_lead_to_it(tool):
    write("tree/liba.so.1.0", elf("sm80"))
    os.symlink("liba.so.1.0", "tree/liba.so")
    os.link("tree/liba.so.1.0", "tree/twin.so")
    assert tool.json("tree").file["sass"] == ["sm_80"]


def test_a_link_to_a_file_outside_is_followed(tool):
    write("store/a.so", elf("sm80"))
    os.mkdir("tree")
    os.symlink("../store/a.so", "tree/a.so")
    assert tool.json("tree").file["sass"] == ["sm_80"]


@pytest.mark.posix
def test_loops_dangling_links_fifos_and_devices_are_passed_over(tool, tree):
    for name, target in {"up": "..", "self": "self", "gone": "absent", "zero": "/dev/zero"}.items():
        os.symlink(target, f"tree/z/{name}")
    os.mkfifo("tree/pipe.so")
    report = tool.json("tree")
    assert (report.paths, report.status) == (tree, 0)


@pytest.mark.posix
@pytest.mark.parametrize("entry", ["tree/z", "tree/z/wrong.so"])
def test_an_unreadable_entry_is_an_error_and_the_scan_goes_on(tool, tree, entry):
    if os.geteuid() == 0:
        powers = "-dac_override,-dac_read_search"
        tool.command = [
            "setpriv",
            f"--bounding-set={powers}",
            f"--inh-caps={powers}",
            *tool.command,
        ]
    os.chmod(entry, 0)
    try:
        report = tool.json("--gpu=9.0", "tree")
    finally:
        os.chmod(entry, 0o700)
    assert (report.paths, report.status) == ([*tree[:2], entry], 2)
    assert "denied" in report.files[entry]["error"]


@pytest.mark.posix
def test_a_link_does_not_bring_back_an_excluded_directory(tool):
    write("tree/a.so", elf("sm90"))
    write("tree/vendor/b.so", elf("sm80"))
    os.symlink("vendor", "tree/v2")
    assert tool.json("--gpu=9.0", "--exclude=vendor", "tree").paths == ["tree/a.so"]


def test_a_library_that_programs_use_on_some_gpus_only_raises_no_alarm(tool):
    write("env/libtorch.so", elf("sm80"))
    library = write("env/libcusparseLt.so.0", elf("sm90", soname="libcusparseLt.so.0"))
    report = tool.json("--gpu=8.0", "env")
    assert (report.files[library]["need"], report.status) == ("optional", 0)
    assert report.verdicts[library] == tool.json("--gpu=8.0", library).result["verdict"] == "fails"
    assert tool.run("--gpu=8.0", "--strict", "env").status == 1
    assert tool.run("--gpu=8.0", library).status == 1
