"""--sizes."""

import pytest
from binaries import CUBIN, PTX, container, cubin, elf, image, ptx, write

PAYLOADS = {"sm_80": cubin("sm80"), "sm_90": cubin("sm90"), "compute_90": ptx(90, b"k").ljust(800)}
IMAGES = {
    "sm_80": image(CUBIN, 80, PAYLOADS["sm_80"]),
    "sm_90": image(CUBIN, 90, PAYLOADS["sm_90"], "zstd"),
    "compute_90": image(PTX, 90, PAYLOADS["compute_90"], "zlib"),
}


@pytest.fixture(autouse=True)
def libraries(own_directory):
    unit = container(*IMAGES.values())
    write("a.so", elf(unit))
    write("b.so", elf(unit, unit))


def test_bytes_add_up_over_all_files(tool):
    sizes = tool.json("--sizes", "a.so", "b.so")["sizes"]
    assert {t["arch"]: (t["images"], t["stored"], t["unpacked"]) for t in sizes["targets"]} == {
        arch: (3, 3 * len(IMAGES[arch]), 3 * len(PAYLOADS[arch])) for arch in IMAGES
    }
    assert sizes["stored"] == 3 * sum(map(len, IMAGES.values()))
    assert sizes["unpacked"] == 3 * sum(map(len, PAYLOADS.values()))


def test_what_dropping_a_target_does_to_the_named_gpus(tool):
    targets = tool.json("--sizes", "--gpu=7.5,8.6,9.0,12.0", "a.so")["sizes"]["targets"]
    assert {t["arch"]: (t["then_jit"], t["then_fails"]) for t in targets} == {
        "sm_80": ([], ["8.6"]),
        "sm_90": (["9.0"], []),
        "compute_90": ([], ["12.0"]),
    }


def test_with_no_gpu_named_every_known_one_is_considered(tool):
    targets = {t["arch"]: t for t in tool.json("--sizes", "a.so")["sizes"]["targets"]}
    assert {"8.0", "8.6", "8.9"} <= set(targets["sm_80"]["then_fails"])
    assert {"10.0", "12.0"} <= set(targets["compute_90"]["then_fails"])


def test_the_table_has_a_bar_for_each_target(tool):
    rows = tool.run("--sizes", "a.so").out.splitlines()

    def bar(arch):
        return max(row.count("#") + row.count("█") for row in rows if arch in row)

    assert bar("sm_80") > bar("sm_90") > 0


def test_with_kernels_the_largest_come_first(tool):
    write("k.so", elf("kernels"))
    listed = tool.json("--sizes", "--kernels", "k.so").file["kernels"]
    size = {k["name"]: sum(i["code_bytes"] or 0 for i in k["images"]) for k in listed}
    largest = tool.run("--sizes", "--kernels", "k.so").out.lower().partition("largest")[2]
    assert largest.index(max(size, key=size.get)) < largest.index(min(size, key=size.get))


@pytest.mark.parametrize(
    "soname, units, arch",
    [
        ("libcublasLt.so.13", ["sm80-sm90-ptx90", "sm90a"], "sm_90a"),
        (None, ["sm90", "sm80", "sm90"], "sm_90"),
    ],
    ids=["a unit for one GPU", "a partial file"],
)
def test_dropping_what_some_units_depend_on_loses_the_gpu(tool, soname, units, arch):
    path = write("c.so", elf(*units, soname=soname))
    targets = tool.json("--sizes", "--gpu=9.0", path)["sizes"]["targets"]
    (target,) = (target for target in targets if target["arch"] == arch)
    assert (target["then_fails"], target["units"]) == (["9.0"], units.count(arch.replace("_", "")))
