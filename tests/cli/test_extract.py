"""--extract."""

import os
import resource
import subprocess
from pathlib import Path

import pytest
from binaries import CUBIN, PTX, container, cubin, elf, image, ptx, write
from packages import docker_save, tar, zipped
from runner import portable

TEXT = ptx(90, b"k").ljust(128, b"\n")


def contents(directory="out"):
    return {path.name: path.read_bytes() for path in Path(directory).iterdir()}


def library(compression="none"):
    first = container(image(CUBIN, 80, cubin("sm80"), compression))
    both = image(CUBIN, 90, cubin("sm90"), compression), image(PTX, 90, TEXT, compression)
    return write("lib/a.so", elf(first, container(*both)))


@pytest.mark.parametrize("compression", ["none", "zlib", "zstd"])
def test_images_come_out_as_they_went_in(tool, compression):
    report = tool.json("--extract=out", library(compression))
    assert contents() == {
        "a.so.0.0.sm_80.cubin": cubin("sm80"),
        "a.so.1.0.sm_90.cubin": cubin("sm90"),
        "a.so.1.1.compute_90.ptx": TEXT,
    }
    assert [
        (portable(e["path"]), e["container"], e["image"]) for e in report.file["extracted"]
    ] == [
        ("out/a.so.0.0.sm_80.cubin", 0, 0),
        ("out/a.so.1.0.sm_90.cubin", 1, 0),
        ("out/a.so.1.1.compute_90.ptx", 1, 1),
    ]


def test_ptx_of_nvcc_comes_out_as_text(tool):
    tool.run("--extract=out", write("a.so", elf("ptx80")))
    (text,) = contents().values()
    assert b".entry probe_ptx80" in text and b"\0" not in text


def test_arch(tool):
    tool.run("--extract=out", "--arch=9.0", library())
    assert list(contents()) == ["a.so.1.0.sm_90.cubin"]


def test_nothing_is_overwritten_unasked(tool):
    existing = write(Path("out/a.so.0.0.sm_80.cubin"), b"mine" * 5000)
    run = tool.run("--extract=out", library())
    assert (run.status, existing.read_bytes()) == (2, b"mine" * 5000)
    assert "--overwrite" in run.err
    assert tool.run("--extract=out", "--overwrite", library()).status == 0
    assert existing.read_bytes() == cubin("sm80")


@pytest.mark.posix
@pytest.mark.parametrize("options", [[], ["--overwrite"]])
def test_a_link_in_the_directory_is_not_written_through(tool, options):
    os.mkdir("out")
    os.symlink("../elsewhere", "out/a.so.0.0.sm_80.cubin")
    tool.run("--extract=out", *options, library())
    assert not os.path.exists("elsewhere")


@pytest.mark.parametrize("options", [[], ["--overwrite"]])
def test_files_of_the_same_name_all_come_out(tool, options):
    units = [container(image(PTX, 90, TEXT.replace(b" k(", name))) for name in (b" a(", b" b(")]
    write("x.whl", zipped({"one/a.so": elf(units[0]), "two/a.so": elf(units[1])}))
    assert tool.run("--extract=out", *options, "x.whl").status == 0
    assert sorted(contents().values()) == [unit[-len(TEXT) :] for unit in units]


def test_a_directory_that_cannot_be_made_is_an_error(tool):
    run = tool.run("--extract", write("taken", b""), library())
    assert run.status == 2 and "taken" in run.err


def test_a_file_that_a_later_layer_deletes_costs_no_file_of_the_users(tool):
    tool.run("--extract=out", write("a.so", elf("sm80")))
    before = contents()
    layers = [{"a.so": elf("sm80"), "b.so": elf("sm86")}, {".wh.a.so": b""}]
    run = tool.run("--extract=out", "--overwrite", write("image.tar", tar(docker_save(layers))))
    assert run.status == 0 and before.items() < contents().items()


@pytest.mark.posix
def test_a_full_disk_leaves_the_old_file_and_no_cut_one(tool):
    tool.run("--extract=out", write("a.so", elf("sm80")))
    (name,) = contents()
    write(f"out/{name}", b"mine")
    done = subprocess.run(
        [*tool.command, "--extract=out", "--overwrite", "a.so"],
        env=tool.environment,
        capture_output=True,
        restore_signals=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert (done.returncode, contents()) == (2, {name: b"mine"}) and name.encode() in done.stderr
