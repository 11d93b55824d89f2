"""Saved container images: only what the last layer leaves in place counts."""

from pathlib import Path

import pytest
from binaries import elf, write
from packages import Link, docker_save, hard_link, oci_layout, tar, zipped


def as_directory(files):
    for name, content in files.items():
        write(f"image/{name}", content)
    return "image"


FORMS = {
    "docker save": lambda layers: write("image.tar", tar(docker_save(layers))),
    "oci tar": lambda layers: write("image.tar", tar(oci_layout(layers))),
    "oci directory": lambda layers: as_directory(oci_layout(layers)),
}
OLD, NEW = elf("sm80"), elf("sm90")
# The layers from the bottom up, and the target of each file that is left.
CASES = {
    "layers add up": ([{"l/a.so": OLD}, {"l/b.so": NEW}], {"l/a.so": "sm_80", "l/b.so": "sm_90"}),
    "replaced": ([{"l/a.so": OLD}, {"./l/a.so": NEW}], {"l/a.so": "sm_90"}),
    "replaced by text": ([{"l/a.so": OLD}, {"l/a.so": b"text"}], {}),
    "replaced by a link": ([{"l/a.so": OLD}, {"l/a.so": Link("absent")}], {}),
    "directory replaced by a file": ([{"l/a.so": OLD}, {"l": b"text"}], {}),
    "whiteout": ([{"l/a.so": OLD, "l/a.so.1": NEW}, {"l/.wh.a.so": b""}], {"l/a.so.1": "sm_90"}),
    "whiteout of a directory": (
        [{"l/d/a.so": OLD, "lib/a.so": NEW}, {".wh.l": b""}],
        {"lib/a.so": "sm_90"},
    ),
    "added again": ([{"a.so": OLD}, {".wh.a.so": b""}, {"a.so": NEW}], {"a.so": "sm_90"}),
    "opaque directory": (
        [{"l/a.so": OLD, "c.so": OLD}, {"l/b.so": NEW, "l/.wh..wh..opq": b""}],
        {"c.so": "sm_80", "l/b.so": "sm_90"},
    ),
    "hard link": ([{"a.so": OLD, "b.so": hard_link("a.so")}], {"a.so": "sm_80"}),
    "hard link outlives its target": (
        [{"a.so": OLD, "b.so": hard_link("a.so")}, {".wh.a.so": b""}],
        {"b.so": "sm_80"},
    ),
    "damaged file removed": ([{"a.so": OLD[:-100]}, {".wh.a.so": b""}], {}),
    "package": ([{"x.whl": zipped({"a.so": OLD})}], {"x.whl!a.so": "sm_80"}),
    "package removed": ([{"x.whl": zipped({"a.so": OLD})}, {".wh.x.whl": b""}], {}),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("case", CASES)
def test_layers(tool, form, case):
    layers, left = CASES[case]
    image = FORMS[form](layers)
    report = tool.json(image)
    found = [(path, file["sass"]) for path, file in zip(report.paths, report["files"])]
    assert found == [(f"{image}!{name}", [target]) for name, target in left.items()]
    assert report.status == 0


@pytest.mark.parametrize("layout", [docker_save, oci_layout])
def test_a_missing_layer_is_an_error(tool, layout):
    files = layout([{"a.so": OLD}])
    del files[max(files, key=lambda name: len(files[name]))]
    assert tool.json(write("image.tar", tar(files))).status == 2


def test_a_manifest_of_something_else_does_not_make_an_image(tool):
    write("x.tar", tar({"manifest.json": b'{"name": "extension"}', "a.so": OLD}))
    report = tool.json("x.tar")
    assert (report.paths, report.status) == (["x.tar!a.so"], 0)


def test_an_index_of_something_else_does_not_make_an_image(tool):
    path = write("x.tar", tar({"index.json": b'{"layers": ["a", "b"]}', "a.so": elf("sm90")}))
    assert tool.run("--gpu=9.0", path).status == 0


def test_a_replaced_file_is_not_extracted(tool):
    layers = [{"a.so": elf("sm80")}, {"a.so": elf("sm90")}]
    assert tool.run("--extract=out", write("x.tar", tar(docker_save(layers)))).status == 0
    assert [path.suffixes[-2] for path in Path("out").iterdir()] == [".sm_90"]
