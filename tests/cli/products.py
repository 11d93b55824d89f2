"""Builds wheels and environments, and reads a set's answer from a report."""

import json

from binaries import BUILT, CUBIN, PTX, container, cubin, elf, image, ptx, write
from packages import zipped

SITE = "env/lib/python3.12/site-packages"
BROAD = "sm80-sm90-ptx90"
# The fixtures' cubins are of CUDA 13, so tests with older drivers take this.
OLD_PTX = container(image(PTX, 80, ptx(80, b"k")))


def trait(name):
    """A stand-in for a part of a package; tests/fixtures/reading/parts.c has the source."""
    return (BUILT / "traits" / name).read_bytes()


def sass(*targets):
    """A container with cubins for some of 8.0, 8.6, 9.0 and 12.0."""
    return container(*(image(CUBIN, cc, cubin(f"sm{cc}")) for cc in targets))


def with_record(name, version, files):
    record = f"{name}-{version}.dist-info/RECORD"
    return {**files, record: "".join(f"{path},,\n" for path in [*files, record]).encode()}


def wheel(files, name="kit", version="1.0"):
    path = f"{name}-{version}-py3-none-linux_x86_64.whl"
    return write(path, zipped(with_record(name, version, files)))


def pip_install(name, version, files):
    for path, content in with_record(name, version, files).items():
        write(f"{SITE}/{path}", content)
    return "env"


def conda_install(name, version, files):
    for path, content in files.items():
        write(f"env/{path}", content)
    listing = {"name": name, "version": version, "files": list(files)}
    write(f"env/conda-meta/{name}-{version}-h0_0.json", json.dumps(listing, indent=2).encode())
    return "env"


def install_runtime(version):
    name = f"libcudart.so.{version.partition('.')[0]}"
    files = {f"nvidia/cuda_runtime/lib/{name}": elf(soname=name)}
    return pip_install("nvidia_cuda_runtime", version, files)


def answer(report):
    """The verdict on the only GPU, and the kinds of its cautions."""
    (device,) = report["devices"]
    return device["verdict"], [caution["kind"] for caution in device["cautions"]]


def needs(report):
    return {path.rpartition("/")[2]: file["need"] for path, file in report.files.items()}


def culprits(report):
    return [report.paths[n].rpartition("/")[2] for n in report["devices"][0]["culprits"]]


def remedies(report, key="text"):
    return [remedy[key] for remedy in report["devices"][0]["remedies"] if remedy.get(key)]


def notes(report):
    return " ".join(report["devices"][0]["notes"])
