"""A damaged package never passes, and an intact one is never called damaged."""

import gzip
import lzma
import random
import struct
import zipfile
import zlib

import pytest
from binaries import elf, fixture, pe, write, zstd
from packages import (
    KINDS,
    Layout,
    appimage,
    docker_save,
    oci_document,
    oci_layout,
    packed,
    pyinstaller,
    script,
    sif,
    tar,
    tar_header,
    zipped,
)

MIB = 1 << 20
GIB = 1 << 30
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 9\n"
PLACEHOLDERS = {
    "LFS": LFS_POINTER,
    "HTML": b"<!DOCTYPE html>\n<title>Not found</title>",
    "empty": b"",
    "zeros": bytes(40960),
}


def errors(report):
    return {path: file["error"] for path, file in report.files.items() if file["error"]}


@pytest.mark.parametrize("cause", PLACEHOLDERS)
def test_what_stands_in_for_a_package_or_library_is_named(tool, cause):
    names = ["a.zip", "b.tar.gz", "c.whl", "d.tar", "e.rpm", "f.JAR", "g.so.gz", "h.iso", "i.msi"]
    names += ["j.so", "k.so.1.2", "l.dll", "m.fatbin"]
    files = dict.fromkeys(names, PLACEHOLDERS[cause])
    for name, content in files.items():
        write(f"tree/{name}", content)
    report = tool.json("tree", write("x.zip", zipped(files)))
    assert set(errors(report)) == {place + name for place in ("tree/", "x.zip!") for name in names}
    assert all(cause in error for error in errors(report).values())
    assert report.status == 2


def test_a_linker_script_in_a_package_is_no_damage(tool):
    write("x.zip", zipped({"libc.so": b"GROUP ( libc.so.6 )\n", "a.so": elf("sm90")}))
    assert tool.json("--gpu=9.0", "x.zip").status == 0


def two_libraries():
    return {"a.so": elf("sm90"), "b.so": elf("sm80", data=(random.Random(1).randbytes(30_000),))}


def test_a_plain_tar_whose_tail_is_zeros(tool):
    content = tar(two_libraries())
    write("x.tar", content[: content.index(b"b.so\0")].ljust(len(content), b"\0"))
    report = tool.json("--gpu=9.0", "x.tar")
    assert "zeros" in errors(report)["x.tar"] and report.status == 2


def test_a_plain_tar_with_a_hole_at_a_header(tool):
    content = bytearray(tar(two_libraries()))
    start = content.index(b"b.so\0")
    content[start : start + 1024] = bytes(1024)
    assert tool.json("--gpu=9.0", write("x.tar", content)).status == 2


def test_a_tar_that_was_zeros_before_it_was_compressed(tool):
    write("tree/x.tar.gz", gzip.compress(bytes(4096) + tar(two_libraries())[4096:]))
    assert "zeros" in tool.json("--gpu=9.0", "tree").file["error"]


def test_a_tar_with_large_records_is_whole(tool):
    write("x.tar", tar({"a.so": elf("sm90")}).ljust(MIB, b"\0"))
    assert tool.json("--gpu=9.0", "x.tar").status == 0


@pytest.mark.parametrize("name", ["x.tar.gz", "x.so.gz"])
def test_a_wrong_gzip_checksum(tool, name):
    content = bytearray(gzip.compress(tar({"a.so": elf("sm90")}) if "tar" in name else elf("sm90")))
    content[-8] ^= 1
    report = tool.json("--gpu=9.0", write(name, content))
    assert ["CRC" in error for error in errors(report).values()] == [True]
    assert report.status == 2


@pytest.mark.parametrize("name", ["x.zip", "x.so.gz"])
def test_a_library_whose_start_was_garbled_is_not_taken_for_data(tool, name):
    library = elf("sm80")
    stored = zipped({"a.so": library}, zipfile.ZIP_STORED)
    content = stored if name == "x.zip" else gzip.compress(library, compresslevel=0)
    write(f"tree/{name}", content.replace(b"\x7fELF", b"text", 1))
    report = tool.json("--gpu=9.0", "tree")
    assert "CRC" in report.file["error"] and report.status == 2


def test_a_7z_file_whose_directory_is_lost(tool):
    content = packed("kit.7z")
    assert tool.json(write("x.7z", content[:13].ljust(len(content), b"\0"))).status == 2


def test_a_zip_cut_after_a_zip_that_it_stores(tool):
    inner = zipped({"a.so": elf("sm90")})
    content = zipped({"inner.zip": inner, "b.so": elf("sm80")}, zipfile.ZIP_STORED)
    write("x.zip", content[: content.index(inner) + len(inner)])
    assert tool.json("--gpu=9.0", "x.zip").status == 2


def test_a_self_extractor_whose_last_bytes_are_zeros(tool):
    write("x.exe", pe() + zipped(two_libraries())[:-18] + bytes(18))
    assert tool.json("--gpu=9.0", "x.exe").status == 2


def test_a_pyinstaller_program_that_is_cut_short(tool):
    write("x.exe", pe(name="_MEIPASS") + pyinstaller(two_libraries())[:-200])
    assert tool.json("--gpu=9.0", "x.exe").status == 2


def test_an_xz_dictionary_past_the_limit(tool):
    content = bytearray(lzma.compress(tar({"a.so": elf("sm90")})))
    content[16] = 40
    content[20:24] = struct.pack("<I", zlib.crc32(content[12:20]))
    assert "limit" in tool.json(write("x.tar.xz", content)).file["error"]


@pytest.mark.posix
def test_a_huge_member_of_a_plain_tar_is_passed_over(tool):
    with open("x.tar", "wb") as file:
        file.write(tar_header("model.weights", 17 * GIB) + b"weights")
        file.seek(512 + 17 * GIB)
        file.write(tar({"a.so": elf("sm80")}))
    report = tool.json("--gpu=9.0", "x.tar")
    assert (report.verdicts, report.status) == ({"x.tar!a.so": "fails"}, 1)


@pytest.mark.posix
@pytest.mark.native
def test_a_huge_member_of_a_compressed_layer_is_passed_over(tool):
    model = zstd(tar_header("model.weights", 17 * GIB)) + zstd(bytes(16 * MIB)) * 17 * 64
    layout = Layout()
    layer = layout.blob("layer.v1.tar+zstd", model + zstd(tar({"a.so": elf("sm80")})))
    manifest = layout.blob("manifest.v1+json", oci_document(layers=[layer]))
    report = tool.json("--gpu=9.0", write("x.tar", tar(layout.finish(manifest))))
    assert (report.verdicts, report.status) == ({"x.tar!a.so": "fails"}, 1)


def failing_packages():
    """Each holds a file that fails on 9.0, after one that does not."""
    files = two_libraries()
    made_by_tools = (
        "kit.rpm kit.cpio kit.7z kit.cab kit.tar.lz4 zip64.zip gzip.squashfs xz.squashfs"
    )
    return {
        **{name: build(files) for name, (build, _) in KINDS.items()},
        **{name: packed(name) for name in made_by_tools.split()},
        "kit.iso": packed("kit.iso.xz"),
        "x.sif": sif(packed("gzip.squashfs")),
        "x.so.gz": gzip.compress(files["b.so"]),
        "x.run": script(gzip.compress(tar(files)), lines=0),
        "x.AppImage": appimage(packed("gzip.squashfs")),
        "sfx.exe": pe() + zipped(files),
        "bundle.exe": pe(name="_MEIPASS") + pyinstaller(files),
        "docker.tar": tar(docker_save([files])),
        "oci.tar": tar(oci_layout([files], compress=False)),
    }


def zeroed(content, generator):
    """A tail or a block turned to zeros, as a full disk or a broken download leaves it."""
    size = generator.choice([64, 512, 4096, len(content)])
    start = generator.randrange(len(content))
    if size < len(content) or generator.random() < 0.5:
        start -= start % min(size, 512)
    end = min(start + size, len(content))
    return start, end, content[:start] + bytes(end - start) + content[end:]


def cannot_be_seen(name, start, end, content):
    """The limits that docs/security.md states."""
    if name == "kit.iso":
        return start < content.index(fixture("sm90")) and end > 18 * 2048
    loses_signature = 0 < start <= content.find(b"PE\0\0")
    loses_archive = start < len(pe()) + 4 and end == len(content)
    return name.endswith(".exe") and (loses_signature or loses_archive)


@pytest.mark.parametrize("seed", range(2))
def test_zeros_never_make_a_failing_package_pass(tool, seed):
    generator = random.Random(seed)
    damage = {}
    for name, content in failing_packages().items():
        for number in range(25):
            start, end, damaged = zeroed(content, generator)
            if not cannot_be_seen(name, start, end, content):
                damage[write(f"tree/{number}-{name}", damaged)] = start, end, len(content)
    report = tool.json("--gpu=9.0", "tree")
    stopped = [
        path for path, verdict in report.verdicts.items() if verdict not in ("native", "none")
    ]
    stopped += [item["path"].replace("\\", "/") for item in report["unopened"]]
    for path in stopped:
        damage.pop(path.partition("!")[0], None)
    assert damage == {}


@pytest.mark.parametrize(
    "folder, status",
    [
        ("lib/python3.12/test", 0),
        ("Lib/test/archivetestdata", 0),
        ("Lib/site-packages/kit/tests", 0),
        ("lib/python3.12/site-packages/kit", 2),
        ("tests", 2),
    ],
)
def test_pythons_own_test_archives_may_be_damaged(tool, folder, status):
    write("prefix/libkit.so", elf("sm80"))
    path = write(f"prefix/{folder}/cut.zip", zipped({"a.so": elf("sm80")})[:-40])
    assert tool.json("--gpu=8.0", "prefix").status == status
    assert tool.json("--gpu=8.0", path).status == 2
