"""PTX and cubins outside containers: in the data of programs, and as packed files."""

import gzip
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from binaries import BUILT, elf, mingw, ptx, write, zstd

FILLS_PTX = (BUILT / "loose/fills.ptx").read_bytes()
FILLS_CUBIN = (BUILT / "loose/fills80.cubin").read_bytes()
EMBEDDED = {
    "text.ptx": ptx(70, b"as_text"),
    "packed.gz": gzip.compress(ptx(75, b"as_gzip")),
    "raw.cubin": FILLS_CUBIN,
}
EMBEDDED_KERNELS = {"as_text": ["compute_70"], "as_gzip": ["compute_75"], "fill": ["sm_80"]}

RUST = """
extern "C" { fn dlopen(name: *const u8, flags: i32) -> *mut u8; }
fn main() {
    std::hint::black_box((include_str!("text.ptx"), include_bytes!("packed.gz")));
    std::hint::black_box(include_bytes!("raw.cubin"));
    unsafe { dlopen(b"libcuda.so.1\\0".as_ptr(), 1) };
}
"""
GO = """package main
// #include <dlfcn.h>
// void *load(void) { return dlopen("libcuda.so.1", 1); }
import "C"
import _ "embed"
const text = `%s`
//go:embed packed.gz
var packed []byte
//go:embed raw.cubin
var raw string
func main() { C.load(); println(text, packed, raw) }
"""


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def targets_by_kernel(file):
    return {one["name"]: [image["arch"] for image in one["images"]] for one in file["kernels"]}


@pytest.mark.parametrize("name", ["libloose.so", "loose.dll"])
def test_every_form_in_a_c_library(tool, name):
    write(f"kit/{name}", (BUILT / "loose" / name).read_bytes())
    file = tool.json("--images", "--kernels", "kit").file
    assert targets_by_kernel(file) == {
        "fill": ["compute_75", "sm_80", "sm_90"],
        "in_a_string": ["compute_75"],
        "per_gpu": ["compute_50", "compute_70", "compute_80"],
    }
    assert [container["loose"] for container in file["containers"]] == [True] * 3


@pytest.mark.posix
@pytest.mark.parametrize(
    "source, text, command",
    [
        pytest.param("a.rs", RUST, "rustc -O -o kit/a a.rs", marks=needs("rustc"), id="rust"),
        pytest.param(
            "a.go",
            GO % EMBEDDED["text.ptx"].decode(),
            "go build -o kit/a a.go",
            marks=needs("go"),
            id="go",
        ),
    ],
)
def test_every_form_in_a_program_of_another_language(tool, source, text, command):
    for name, content in {**EMBEDDED, source: text.encode()}.items():
        write(name, content)
    Path("kit").mkdir()
    subprocess.run(command.split(), check=True, env={**os.environ, "CGO_ENABLED": "1", "CC": "cc"})
    assert targets_by_kernel(tool.json("--kernels", "kit").file) == EMBEDDED_KERNELS


def test_a_library_that_has_another_one_load_its_ptx(tool):
    module = ptx(75, b"trace").decode().replace("\n", "\\n")
    source = f'void jit_cuda_load(const char *); void start(void) {{ jit_cuda_load("{module}"); }}'
    write("a.c", source.encode())
    Path("kit").mkdir()
    subprocess.run(["cc", "-shared", "-fPIC", "-o", "kit/a.so", "a.c"], check=True)
    mingw("kit/a.dll", "-shared", "a.c", write("b.c", b"void jit_cuda_load(const char *p) {}"))
    report = tool.json("--gpu=6.1", "kit")
    assert report.verdicts == {"kit/a.dll": "fails", "kit/a.so": "fails"}


def test_extraction_gives_the_modules_back(tool):
    tool.json("--extract", "out", write("a.so", elf(data=tuple(EMBEDDED.values()))))
    found = {path.read_bytes() for path in Path("out").iterdir()}
    assert found == {ptx(70, b"as_text"), ptx(75, b"as_gzip"), FILLS_CUBIN}


@pytest.mark.parametrize("driver, verdict, error", [("13.0", "partial", 222), ("13.1", "jit", 0)])
def test_ptx_beside_ordinary_units_must_load_too(tool, driver, verdict, error):
    path = write("a.so", elf("sm80", data=(ptx(75, b"bounds", version="9.1") + b"\0",)))
    result = tool.json("--gpu=8.9", f"--driver={driver}", path).result
    assert (result["verdict"], result["cuda_error"]) == (verdict, error)


@pytest.mark.parametrize("gpu, verdict", [("6.1", "jit"), ("3.5", "fails")])
def test_builds_of_the_same_kernels_are_alternatives(tool, gpu, verdict):
    modules = b"".join(ptx(cc, b"step", version="7.1") for cc in (50, 70, 86))
    assert (
        tool.json(f"--gpu={gpu}", write("a.so", elf(data=(modules,)))).result["verdict"] == verdict
    )


@pytest.mark.parametrize("ending, pack", [("zst", zstd), ("gz", gzip.compress)])
@pytest.mark.parametrize("gpu, verdict", [("8.6", "native"), ("9.0", "jit"), ("7.0", "fails")])
def test_packed_files_for_several_gpus(tool, ending, pack, gpu, verdict):
    write(f"kit/kernel_sm_80.cubin.{ending}", pack(FILLS_CUBIN))
    write(f"kit/kernel_compute_75.ptx.{ending}", pack(FILLS_PTX))
    report = tool.json(f"--gpu={gpu}", "kit")
    assert sorted(file["format"] for file in report["files"]) == ["cubin", "ptx"]
    assert report.devices("verdict") == [verdict]


def test_a_compilers_templates_raise_no_alarm(tool):
    write("kit/libcompiler.so", (BUILT / "loose/libcompiler.so").read_bytes())
    write("kit/libnvrtc.so.12", elf(soname="libnvrtc.so.12", data=(ptx(90, b"template"),)))
    write("kit/libown.so", elf("sm80"))
    report = tool.json("--gpu=8.0", "--deep", "--strict", "kit")
    assert (report.devices("verdict"), report.status) == (["native"], 0)


@pytest.mark.posix
def test_the_tool_finds_no_compiler_in_its_own_tables(tool):
    assert tool.json("--gpu=9.0", "--no-deps", tool.command[-1]).devices("verdict") == ["none"]


@pytest.mark.parametrize("options, count", [([], 0), (["--deep"], 1)])
def test_cudnns_tables_are_searched_only_in_a_deep_check(tool, options, count):
    path = write("a.so", elf(soname="libcudnn_heuristic.so.9", data=("sm80",)))
    assert len(tool.json("--images", *options, path).file["containers"]) == count
