"""The Windows zip, as its users get it."""

import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from binaries import REPOSITORY

pytestmark = pytest.mark.wine

PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(consumer C)
find_package(fatbin 1.0 REQUIRED)
add_executable(app main.c)
target_link_libraries(app PRIVATE fatbin::fatbin)
install(TARGETS app)
install(IMPORTED_RUNTIME_ARTIFACTS fatbin::fatbin)

add_library(kernels STATIC unit.obj)
set_target_properties(kernels PROPERTIES LINKER_LANGUAGE C)
fatbin_check_target(kernels REQUIRE ${WANTED})
"""


@pytest.fixture
def unzipped(build):
    path = max(build.glob("windows/fatbin-*.zip"), key=lambda found: found.stat().st_mtime)
    with zipfile.ZipFile(path) as package:
        package.extractall("fat bin")
    return Path("fat bin").resolve()


def test_contents(unzipped):
    assert {path.name for path in unzipped.iterdir()} == {
        *("README.txt", "fatinspect.exe", "fatbin.dll", "fatbin.lib", "fatbin.h"),
        *("cmake", "licenses"),
    }
    readme = (unzipped / "README.txt").read_bytes()
    assert readme.isascii() and readme.count(b"\n") == readme.count(b"\r\n") > 0


def test_a_cmake_project_links_installs_and_gates(unzipped, tool):
    def succeeds(*command):
        return subprocess.run(command, env=tool.environment).returncode == 0

    def builds(wanted):
        cross = ["-DCMAKE_SYSTEM_NAME=Windows", "-DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc"]
        package = [f"-DCMAKE_PREFIX_PATH={unzipped}", "-DCMAKE_CROSSCOMPILING_EMULATOR=wine"]
        assert succeeds("cmake", "-B", "out", *cross, *package, f"-DWANTED={wanted}")
        return succeeds("cmake", "--build", "out")

    shutil.copy(REPOSITORY / "tests/fixtures/built/hosts/sm90.o", "unit.obj")
    Path("CMakeLists.txt").write_text(PROJECT)
    Path("main.c").write_text("#include <fatbin.h>\nint main(void) { return !fatbin_version(); }\n")
    assert not builds("sm_80") and Path("out/libkernels.a.rejected").exists()
    assert builds("sm_90")
    assert succeeds("cmake", "--install", "out", "--prefix", "installed")
    assert succeeds("wine", "installed/bin/app.exe")
