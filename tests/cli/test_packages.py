"""Wheels, tarballs and other packages, whole or not."""

import os
import random
import zipfile

import pytest
from binaries import ar, elf, fixture, pe, write, zstd
from packages import KINDS, Link, hard_link, packed, tar, tar_header, zipped

MIB = 1 << 20
GIB = 1 << 30


def members():
    return {
        "lib/z.so": elf("sm80"),
        "lib/plain.so": elf(),
        "README": b"Some notes.\n",
        "bin/a.dll": pe("sm90"),
        "lib/static.a": ar({"a.o": elf("ptx80")}),
    }


@pytest.mark.parametrize("name", KINDS)
def test_each_kind(tool, name):
    build, between = KINDS[name]
    report = tool.json("--gpu=9.0", write(name, build(members())))
    assert list(report.verdicts.items()) == [
        (f"{name}{between}bin/a.dll", "native"),
        (f"{name}{between}lib/static.a", "jit"),
        (f"{name}{between}lib/z.so", "fails"),
    ]
    assert report.status == 1


@pytest.mark.parametrize("name", ["x.whl", "x.tar.xz", "x.deb"])
def test_a_named_package_goes_by_content(tool, name):
    build, between = KINDS[name]
    write("download", build({"a.so": elf("sm80")}))
    assert tool.json("download").paths == [f"download{between}a.so"]


@pytest.mark.posix
@pytest.mark.parametrize("name", ["x.tar.gz", "x.tar.bz2", "x.tar.xz", "x.tar.zst"])
def test_no_other_program_is_needed(tool, name):
    write(name, KINDS[name][0]({"a.so": elf("sm80")}))
    assert tool.json(name, PATH=os.getcwd()).file["sass"] == ["sm_80"]


def test_the_report_names_the_member_that_fails(tool):
    run = tool.run("--gpu=9.0", write("x.whl", zipped(members())))
    assert "a.dll" not in run.out[: run.out.index("z.so")]
    assert run.line("WILL FAIL") < run.line("lib/z.so")


def test_a_large_member_is_read_to_its_end(tool):
    library = elf("sm80", data=(bytes(40 * MIB),))
    assert tool.json(write("x.whl", zipped({"a.so": library}))).file["sass"] == ["sm_80"]


@pytest.mark.posix
def test_only_a_large_member_needs_a_temporary_file(tool):
    write("x.whl", zipped({"a.so": elf("sm80"), "b.so": elf("sm80", data=(bytes(5 * MIB),))}))
    report = tool.json("--gpu=8.0", "x.whl", TMPDIR="absent")
    assert report.verdicts["x.whl!a.so"] == "native" and report.status == 2
    assert "TMPDIR" in report.files["x.whl!b.so"]["error"]


def test_nvidias_archives_are_known_by_their_name_in_a_package(tool):
    archive = ar({"wide.o": elf("sm80-sm90-ptx90"), "narrow.o": elf("sm120")})
    write("x.whl", zipped({"libcublas_static.a": archive, "libown.a": archive}))
    assert list(tool.json("--gpu=8.0", "x.whl").verdicts.values()) == ["native", "partial"]


def test_links_do_not_repeat_a_member(tool):
    write("x.tar", tar({"a.so": elf("sm80"), "b.so": Link("a.so"), "c.so": hard_link("a.so")}))
    assert tool.json("x.tar").paths == ["x.tar!a.so"]


def nested(depth):
    content = zipped({"a.so": elf("sm80")})
    for _ in range(depth - 1):
        content = zipped({"x.zip": content})
    return write("x.zip", content)


def test_packages_nest_to_a_depth_of_four(tool):
    assert tool.json(nested(4)).paths == ["x.zip!" * 4 + "a.so"]
    report = tool.json(nested(5))
    assert report.status == 2 and "4" in report.file["error"]


def test_nothing_is_written_under_a_members_name(tool, tmp_path):
    names = ["../up.so", "d/../../../far.so", f"{tmp_path}/absolute.so"]
    for package, build in (("x.tar", tar), ("x.zip", zipped)):
        write(package, build(dict.fromkeys(names, elf("sm80"))))
    before = set(tmp_path.parent.glob("*")) | set(tmp_path.rglob("*"))
    report = tool.json("--extract=out", "x.tar", "x.zip")
    assert [file["sass"] for file in report["files"]] == [["sm_80"]] * 6
    added = (set(tmp_path.parent.glob("*")) | set(tmp_path.rglob("*"))) - before
    out = tmp_path / "work/out"
    assert {path.parent for path in added - {out}} == {out}


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("last", ["b.so", "noise.txt"])
def test_a_truncated_package_is_an_error(tool, name, last):
    noise = random.Random(1).randbytes(300_000)
    content = {"a.so": elf("sm80"), last: elf("sm80", data=(noise,)) if last == "b.so" else noise}
    report = tool.json("--gpu=8.0", write(name, KINDS[name][0](content)[:-100_000]))
    assert report.status == 2 and any(file["error"] for file in report["files"])


def test_a_member_with_a_wrong_checksum_is_an_error(tool):
    content = zipped({"a.so": elf("sm80", data=(b"original",))}, zipfile.ZIP_STORED)
    assert tool.json(write("x.whl", content.replace(b"original", b"tampered"))).status == 2


def test_a_damaged_member_leaves_the_others_reported(tool):
    write("x.whl", zipped({"a.so": elf("sm80")[:-100], "b.so": elf("sm80")}))
    report = tool.json("--gpu=8.0", "x.whl")
    assert report.verdicts == {"x.whl!a.so": "unknown", "x.whl!b.so": "native"}
    assert report.status == 2


def oversized_member():
    return zstd(tar_header("a.so", 17 * GIB) + elf("sm80")) + zstd(bytes(MIB))


def too_many_bytes():
    member = zstd(tar_header("zeros", GIB)) + zstd(bytes(16 * MIB)) * 64
    return member * 6


def too_many_members():
    return zstd(tar_header("empty", 0) * 10_000) * 201


def endless_name():
    fields = 1, 0o100644, 0, 0, 1, 0, 0, 0, 0, 0, 0, GIB, 0
    return zstd(b"070701" + b"%08x" * 13 % fields) + zstd(bytes(16 * MIB)) * 65


@pytest.mark.native
@pytest.mark.parametrize("bomb", [oversized_member, too_many_bytes, too_many_members, endless_name])
def test_a_bomb_is_refused_with_its_limit(tool, bomb):
    report = tool.json(write("x.tar.zst", bomb() + zstd(bytes(1024))))
    assert report.status == 2
    assert any("limit" in file["error"] or "more than" in file["error"] for file in report["files"])


def test_exclude_reaches_into_packages(tool):
    write("x.whl", zipped({"own/a.so": elf("sm80"), "vendored/b.so": elf("sm80")[:-100]}))
    report = tool.json("--exclude=vendored", "x.whl")
    assert (report.paths, report.status) == (["x.whl!own/a.so"], 0)


@pytest.mark.parametrize("later", [elf("sm90"), b"text"], ids=["binary", "text"])
def test_a_later_copy_of_a_name_replaces_the_earlier(tool, later):
    write("x.tar", tar([("a.so", elf("sm80")), ("b.so", elf("sm90")), ("./a.so", later)]))
    report = tool.json("--gpu=9.0", "x.tar")
    assert set(report.verdicts.values()) == {"native"} and report.status == 0


@pytest.mark.parametrize("kind", ["tar", "cpio", "squashfs"])
@pytest.mark.parametrize(("excluded", "left"), [("old", "other"), ("other", "old")])
def test_a_hard_link_is_checked_though_its_other_name_is_excluded(tool, kind, excluded, left):
    linked = {"lib/old.fatbin": fixture("sm80"), "lib/other.fatbin": hard_link("lib/old.fatbin")}
    write("x", tar(linked) if kind == "tar" else packed(f"linked.{kind}"))
    report = tool.json("--gpu=9.0", f"--exclude={excluded}.fatbin", "--exclude=new.fatbin", "x")
    assert report.verdicts == {f"x!lib/{left}.fatbin": "fails"}
