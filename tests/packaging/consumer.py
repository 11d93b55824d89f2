"""Helpers for using the product from outside the checkout."""

import json
import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HERE = Path(__file__).resolve().parent
CONTAINERS = ROOT / "tests/fixtures/built/containers"
HOSTS = ROOT / "tests/fixtures/built/hosts"
HEADER = (ROOT / "include/fatbin.h").read_text()
VERSION = re.search(r'LIBFATBIN_VERSION "(.*)"', HEADER)[1]
FUNCTIONS = re.findall(r"^FATBIN_API [^(;]*?(\w+)\(", HEADER, re.M)
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
H100 = "NVIDIA H100 80GB HBM3:9.0"
P2000 = "Quadro P2000:6.1"

# The settings of the make that runs the tests must not reach the builds under test.
_OUTER = re.compile(
    r"MAKE.*|MFLAGS|BUILD|PLATFORM|WERROR|CC|C(PP)?FLAGS|LDFLAGS|PREFIX|DESTDIR|PYTHONPATH"
    r"|(CUDA|FAKE|GIT_DIR|GIT_INDEX|GIT_WORK).*"
)


def run(*command, status=0, cwd=None, errors=True, **variables):
    """Runs a command and returns its output. The status may also be "failure" or "any"."""
    environment = {key: value for key, value in os.environ.items() if not _OUTER.fullmatch(key)}
    environment.update((key, str(value)) for key, value in variables.items())
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT if errors else None,
        text=True,
    )
    accepted = (done.returncode, "any", "failure" if done.returncode else 0)
    assert status in accepted, done.stdout
    return done.stdout


def path_with(directory):
    return f"{directory}{os.pathsep}{os.environ['PATH']}"


def files_under(directory):
    return {str(path.relative_to(directory)) for path in directory.rglob("*") if not path.is_dir()}


def needed_by(binary):
    """The libraries that it names, without their versions. The loader is left out."""
    return set(re.findall(r"NEEDED.*\[(lib.*?)\.so", run("readelf", "--dynamic", binary)))


def code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def write_unit(path, container):
    """Writes a C file that stands for a CUDA translation unit holding a fixture container."""
    path.write_text(
        f'#define CONTAINER "{CONTAINERS / container}.fatbin"\n#include "{HERE / "unit.h"}"\n'
    )
    return path


def write_program(directory, container):
    (directory / "main.c").write_text("int main(void) { return 0; }\n")
    write_unit(directory / "unit.c", container)


def assert_can_watch(fatinspect):
    """The library that --run loads into a program comes with the tool."""
    report = json.loads(run(fatinspect, "--json", "--run", "--", "true", cwd="/"))
    assert report["run"]["driver_watched"]


def assert_main_job(fatinspect, driver):
    """Lists a library that was built for sm_90, and judges it on two live GPUs."""
    command = [fatinspect, "--json", HOSTS / "libsm90.so"]
    report = json.loads(run(*command, status=1, cwd="/", **driver, FAKE_GPUS=f"{H100};{P2000}"))
    (file,) = report["files"]
    assert file["sass"] == ["sm_90"]
    assert [(r["verdict"], r["cuda_error"]) for r in file["results"]] == [
        ("native", 0),
        ("fails", 209),
    ]
