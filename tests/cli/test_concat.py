"""Images that nvcc --concat packed together, against the same build without that option."""

from pathlib import Path

import pytest
from binaries import BUILT, elf, write

# As tests/fixtures/build-reading.sh asks nvcc for them.
TARGETS = ["compute_75", "compute_90a", "sm_100f", "sm_120", "sm_75", "sm_90a"]


@pytest.fixture(autouse=True)
def libraries(own_directory):
    write("packed.so", elf((BUILT / "concat/zstd.fatbin").read_bytes()))
    write("plain.so", elf((BUILT / "concat/plain.fatbin").read_bytes()))


def test_listing(tool):
    (container,) = tool.json("--images", "packed.so").file["containers"]
    assert sorted(image["arch"] for image in container["images"]) == TARGETS
    assert all(image["concatenated"] for image in container["images"])


@pytest.mark.parametrize(
    "wanted, failures", [(TARGETS, []), ([*TARGETS, "sm_86"], [("missing", "sm_86")])]
)
def test_gate(tool, wanted, failures):
    report = tool.json("--exact", "--require", ",".join(wanted), "packed.so")
    assert [(found["kind"], found["arch"]) for found in report["gate"]["failures"]] == failures
    assert report.status == len(failures)


def test_kernels(tool):
    def figures(path):
        (kernel,) = tool.json("--kernels", path).file["kernels"]
        return kernel["name"], {image["arch"]: image for image in kernel["images"]}

    name, images = figures("packed.so")
    assert (name, sorted(images)) == ("fill", TARGETS)
    assert (name, images) == figures("plain.so")


def test_sizes_share_the_block_out(tool):
    sizes = tool.json("--sizes", "packed.so")["sizes"]
    assert sorted(target["arch"] for target in sizes["targets"]) == TARGETS
    assert all(0 < target["stored"] < target["unpacked"] for target in sizes["targets"])
    assert sizes["stored"] == (BUILT / "concat/zstd.fatbin").stat().st_size - 16


def test_extraction(tool):
    def extracted(name):
        tool.json("--extract", name, f"{name}.so")
        return sorted(path.read_bytes().rstrip(b"\0") for path in Path(name).iterdir())

    images = extracted("packed")
    assert len(images) == len(TARGETS) and images == extracted("plain")


@pytest.mark.parametrize(
    "path, verdict, error, cause",
    [("packed.so", "fails", 209, "concatenated"), ("plain.so", "native", 0, None)],
)
def test_a_driver_for_cuda_13_0_passes_over_the_block(tool, path, verdict, error, cause):
    result = tool.json("--gpu=9.0", "--driver=13.0", path).result
    assert (result["verdict"], result["cuda_error"], result["cause"]) == (verdict, error, cause)
