"""Writes the seeds of the package fuzzer: a directory for each reader."""

import bz2
import gzip
import lzma
import sys
import zipfile

from binaries import elf, fixture, pe, write, zstd
from packages import (
    Link,
    deb,
    docker_save,
    hard_link,
    oci_layout,
    packed,
    pyinstaller,
    script,
    sif,
    tar,
    zipped,
)

CODE = fixture("ptx80")
FILES = {"lib/a.so": CODE, "notes": b"text"}
LINKED = {**FILES, "b.so": hard_link("lib/a.so"), "c.so": Link("b.so"), "x.zip": zipped(FILES)}
LAYERS = [LINKED, {"lib/.wh.a.so": b"", "d/.wh..wh..opq": b""}]
METHODS = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA
SEEDS = {
    "tar": [tar(LINKED), packed("v7.tar")],
    "image": [tar(docker_save(LAYERS)), tar(oci_layout(LAYERS))],
    "cpio": [packed("kit.cpio"), packed("linked.cpio")],
    "rpm": [packed("kit.rpm")],
    "deb": [deb(FILES)],
    "7z": [packed(name) for name in ("kit.7z", "encrypted.7z", "encrypted-names.7z")],
    "cab": [packed("kit.cab")],
    "iso": [packed("kit.iso.xz")],
    "zip": [packed("zip64.zip"), *(zipped(FILES, method) for method in METHODS)],
    "squashfs": [
        packed(f"{name}.squashfs") for name in ("plain", "gzip", "xz", "zstd", "lz4", "linked")
    ],
    "sif": [sif(packed("plain.squashfs"))],
    "pyinstaller": [pe() + pyinstaller(FILES)],
    "compressed": [
        packed("kit.tar.lz4"),
        *(pack(CODE) * 2 for pack in (gzip.compress, bz2.compress, lzma.compress, zstd)),
    ],
    "attached": [
        packed("kit.msi"),
        script(gzip.compress(tar(FILES)), lines=1),
        pe() + zipped(FILES),
        elf(program=True) + packed("gzip.squashfs"),
    ],
}

for reader, seeds in SEEDS.items():
    for number, seed in enumerate(seeds):
        write(f"{sys.argv[1]}/{reader}/{number}", seed)
