"""--diff."""

import pytest
from binaries import PTX, container, elf, fixture, image, ptx, with_unknown_kind, write
from packages import zipped
from products import OLD_PTX, wheel
from runner import portable

CHANGES = ("gained", "lost", "to_jit", "to_native", "uncertain")
GPUS = "--gpu=8.0,8.6,9.0,12.0"


@pytest.mark.parametrize(
    "old, new, expected",
    [
        (["sm80"], ["sm80"], {}),
        (["sm86"], ["sm80"], {"gained": ["8.0"]}),
        (["sm80"], ["sm90"], {"gained": ["9.0"], "lost": ["8.0", "8.6"]}),
        (["sm80-sm90-ptx90"], ["ptx80"], {"to_jit": ["8.0", "8.6", "9.0"]}),
        (["ptx80"], ["sm80-sm90-ptx90"], {"to_native": ["8.0", "8.6", "9.0"]}),
        (["sm80"], ["sm80", "sm86"], {"lost": ["8.0"]}),
        (["sm90"], [], {"lost": ["9.0"]}),
    ],
)
def test_changes_and_only_a_loss_exits_1(tool, old, new, expected):
    report = tool.json(GPUS, "--diff", write("old", elf(*old)), write("new", elf(*new)))
    assert {key: report["diff"][key] for key in CHANGES if report["diff"][key]} == expected
    assert (report.paths, report.status) == (["new"], 1 if "lost" in expected else 0)


def test_a_gpu_that_becomes_unknown_is_not_lost_but_does_not_pass(tool):
    sides = write("old", elf("sm90")), write("new", elf(with_unknown_kind()))
    report = tool.json("--gpu=9.0", "--diff", *sides)
    assert (report["diff"]["uncertain"], report["diff"]["lost"], report.status) == (["9.0"], [], 3)


def test_a_directory_against_a_package_over_every_known_gpu(tool):
    write("old/a.so", elf("sm80-sm90-ptx90"))
    write("new.whl", zipped({"renamed.so": elf("sm90"), "b.so": elf("ptx80")}))
    diff = tool.json("--diff", "old", "new.whl")["diff"]
    assert {"8.0", "8.6", "8.9", "10.0", "12.0"} <= set(diff["lost"])
    assert (diff["gained"], diff["to_jit"]) == ([], ["9.0"])
    assert [(diff[side]["path"], diff[side]["device_code_bytes"]) for side in ("old", "new")] == [
        ("old", len(fixture("sm80-sm90-ptx90"))),
        ("new.whl", len(fixture("sm90")) + len(fixture("ptx80"))),
    ]
    run = tool.run("--diff", "old", "new.whl")
    assert run.status == 1 and "8.6" in run.words.lower().partition("lost")[2]


def test_the_oldest_usable_driver(tool):
    write("new", elf("sm90", needs=("libcudart.so.13",)))
    write("old", elf(container(image(PTX, 90, ptx(90, b"k")))))
    diff = tool.json("--no-deps", "--gpu=9.0", "--diff", "old", "new")["diff"]
    assert [diff[side]["oldest_driver_cuda"] for side in ("old", "new")] == ["12.0", "13.0"]


@pytest.mark.parametrize("sides", [("cut", "whole"), ("whole", "cut"), ("absent", "whole")])
def test_a_side_that_cannot_be_read_is_an_error(tool, sides):
    write("whole", elf("sm80"))
    write("cut", elf("sm80")[:-100])
    assert tool.run("--diff", *sides).status == 2


def test_a_file_that_never_ran_on_a_gpu_does_not_hide_its_loss(tool):
    write("old.whl", zipped({"main.so": elf("sm80-sm90-ptx90"), "hopper.so": elf("sm90a")}))
    write("new/main.so", elf("sm90"))
    write("new/hopper.so", elf("sm90a"))
    report = tool.json("--gpu=8.0,9.0,12.0", "--diff=old.whl", "new")
    assert (report["diff"]["lost"], report.status) == (["8.0", "12.0"], 1)


def test_losing_the_rest_of_a_gpu_is_a_loss(tool):
    old, new = write("old.so", elf("sm80", "sm90")), write("new.so", elf("sm90"))
    assert tool.json("--gpu=8.0", "--diff", old, new)["diff"]["lost"] == ["8.0"]


def test_nothing_is_gained_over_a_release_that_cannot_be_read(tool):
    report = tool.json("--diff=absent.so", write("new.so", elf("sm90")))
    assert (report["diff"]["gained"], report.status) == ([], 2)


@pytest.mark.parametrize(
    "old, new",
    [
        ("acme-1.0/libacme.so.1.0", "acme-1.1/libacme.so.1.1"),
        ("acme.libs/libacme-1a2b3c4d.so.1", "acme.libs/libacme-9f8e7d6c.so.1"),
        ("lib/libacme.so", "lib64/libacme.so"),
    ],
)
def test_versions_and_hashes_do_not_hide_a_pair(tool, old, new):
    write(f"old/{old}", elf("sm80-sm90-ptx90"))
    write(f"new/{new}", elf("sm90"))
    for side in ("old", "new"):
        write(f"{side}/libother.so", elf("sm90"))
    report = tool.json("--gpu=8.0,9.0", "--diff=old", "new")
    (lost,) = report["diff"]["lost_files"]
    assert (portable(lost["new"]), lost["gpus"], report.status) == (f"new/{new}", ["8.0"], 1)
    assert new.rpartition("/")[2] in tool.run("--gpu=8.0", "--diff=old", "new").out


def test_a_plug_in_that_became_cpu_only_is_a_loss(tool):
    for side, units in (("old", ["sm80"]), ("new", [])):
        write(f"{side}/core.so", elf("sm80"))
        write(f"{side}/plugin.so", elf(*units))
    assert tool.json("--gpu=8.0", "--diff=old", "new")["diff"]["lost"] == ["8.0"]


def test_a_loss_in_an_optional_part_counts_and_a_new_one_does_not(tool):
    core = {"kit/_core.so": elf("sm80-sm90-ptx90")}
    first = wheel(core, version="1")
    second = wheel({**core, "kit/_fast.so": elf("sm80")}, version="2")
    third = wheel({**core, "kit/_fast.so": elf("sm86")}, version="3")
    assert tool.run("--diff", first, second).status == 0
    assert tool.json("--diff", second, third)["diff"]["lost"] == ["8.0"]


def test_a_raised_floor_for_the_driver_fails_on_that_driver(tool):
    old = write("old.so", elf(OLD_PTX, needs=("libcudart.so.12",)))
    new = write("new.so", elf(OLD_PTX, needs=("libcudart.so.13",)))
    assert tool.run("--diff", old, new).status == 0
    report = tool.json("--driver=550", "--diff", old, new)
    assert (report["diff"]["lost"], report.status) == (["8.0", "8.6", "8.9", "9.0"], 1)


def test_a_unit_without_code_loses_nothing(tool):
    ptx75 = container(image(PTX, 75, ptx(75, b"k")))
    old, new = write("old.so", elf(ptx75, "stub75")), write("new.so", elf(ptx75))
    assert tool.run("--gpu=7.5", "--diff", old, new).status == 0
