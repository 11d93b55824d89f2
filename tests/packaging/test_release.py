"""What was written against release 1.0.0 still works: its API tests, example, module and JSON."""

import csv
import json
import re
import shutil
import subprocess
import sys

import pytest
from consumer import H100, HERE, P2000, ROOT, STRICT, run, write_unit
from jsonschema import Draft202012Validator

RELEASE = "610998c18dbce4b9ddf488f12ad261225650a512"
SUITES = """descriptions files live memory names no_driver options payloads preflight recorded
    results threads verdicts""".split()  # noqa: SIM905

with (HERE / "corrections.tsv").open() as table:
    rows = csv.DictReader((line for line in table if line[0] != "#"), delimiter="\t")
    CORRECTED = {(row["suite"], row["test"]): row["reason"] for row in rows}


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """The source tree of the release."""
    path = tmp_path_factory.mktemp("release")
    export = ["git", "-C", ROOT, "archive", "-o", path / "tree.tar", RELEASE]
    if not (ROOT / ".git").exists() or subprocess.run(export).returncode:
        pytest.skip(f"commit {RELEASE} (release 1.0.0) is not here: this needs a full git clone")
    run("tar", "xf", "tree.tar", cwd=path)
    return path


@pytest.fixture(scope="module")
def old_make(release, prefix):
    """The release's Makefile, header and fake driver, with today's library in place of its own."""
    (release / "build").mkdir()
    shutil.copy(prefix / "lib/libfatbin.a", release / "build")
    command = ["make", "-s", "CFLAGS=-O0", "--assume-old=build/libfatbin.a"]
    return lambda target, **settings: run(*command, target, cwd=release, **settings)


def test_no_suite_is_left_out(release):
    assert sorted(path.stem[5:] for path in release.glob("tests/unit/test_*.c")) == SUITES
    assert {suite for suite, _ in CORRECTED} <= set(SUITES) and all(CORRECTED.values())


@pytest.mark.parametrize("suite", SUITES)
def test_api_tests_fail_only_where_a_result_was_corrected(old_make, suite):
    output = old_make(f"test-unit-{suite}", status="any")
    assert re.search(r"[1-9]\d* test\(s\) run", output), output
    failed = set(re.findall(r"^\[  FAILED  \] (\w+)$", output, re.M))
    assert failed == {test for listed, test in CORRECTED if listed == suite}, output


@pytest.mark.parametrize("header", ["released", "today's"])
@pytest.mark.parametrize(("container", "place"), [("sm90", "GPU"), ("sm80", "CPU")])
def test_example(release, prefix, driver, header, container, place, tmp_path):
    unit = write_unit(tmp_path / "unit.c", container)
    sources = [release / "examples/cpu_fallback.c", release / "tests/packaging/saxpy_stand_in.c"]
    include = (release if header == "released" else prefix) / "include"
    flags = [f"-I{include}", f"-L{prefix}/lib", "-lfatbin", f"-Wl,-rpath,{prefix}/lib"]
    run("cc", "-std=c99", *STRICT, *sources, unit, *flags, "-o", tmp_path / "example")
    assert f"computed on the {place}" in run(tmp_path / "example", **driver, FAKE_GPUS=H100)


@pytest.fixture(scope="module")
def old_tool(release):
    run("make", "-sj2", "CFLAGS=-O0", "BUILD=own", "own/fatinspect", cwd=release)
    return release / "own/fatinspect"


def keys(value, path=""):
    """Every key of a document, as its path from the top."""
    if isinstance(value, dict):
        return {path}.union(*(keys(item, f"{path}.{key}") for key, item in value.items()))
    if isinstance(value, list):
        return {path}.union(*(keys(item, f"{path}[]") - {f"{path}[]"} for item in value))
    return {path}


COMMANDS = [
    "hosts/libsm90.so",
    "--gpu 8.0 --driver 550 hosts/libmixed.so hosts/app.exe programs/ptx80",
    "--gpu H100 --jit off --strict hosts",
    "--deep --images --kernels --sizes containers/kernels.fatbin hosts/gnu.a",
    "--require sm_80,sm_75 --exact --max-size 100 hosts/libmixed.so",
    "--diff hosts/libsm80.so hosts/libsm90.so",
    "--machine ../machines/hopper-and-pascal.csv programs/both80",
    "--verify containers/sm80.fatbin containers/sm90.fatbin",
    "--extract {scratch} containers/sm80.fatbin",
    "../driver-results/special.tar.xz",
    "hosts/libplain.so no-such-file",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_json_keeps_its_keys(release, old_tool, prefix, driver, command, tmp_path):
    def report(tool, scratch):
        arguments = command.format(scratch=tmp_path / scratch).split()
        place = {"cwd": release / "tests/fixtures/built", "errors": False, "status": "any"}
        output = run(tool, "--json", *arguments, **place, **driver, FAKE_GPUS=f"{H100};{P2000}")
        return json.loads(output)

    old, new = report(old_tool, "old"), report(prefix / "bin/fatinspect", "new")
    assert old["files"]
    Draft202012Validator(json.loads((release / "docs/report.schema.json").read_text())).validate(
        new
    )
    assert keys(old) - keys(new) == set()


def test_python_module(release, prefix):
    shutil.copy(prefix / "lib/libfatbin.so", release / "tools/python/fatbin")
    (code,) = re.findall(
        r"^```python\n(.*?)^```", (release / "docs/python.md").read_text(), re.M | re.S
    )
    shutil.copy(release / "tests/fixtures/built/hosts/libsm90.so", release / "libengine.so")
    output = run(sys.executable, "-c", code, cwd=release, PYTHONPATH=release / "tools/python")
    assert output.startswith("('sm_90',) ()\n") and "RTX 5090 fails " in output
