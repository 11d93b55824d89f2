"""Chooses the build under test, and runs each test in an empty directory of its own."""

import os
import subprocess
from pathlib import Path

import pytest

pytest.register_assert_rewrite("runner")

from runner import REPOSITORY, PosixTool, WineTool  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--build", default=REPOSITORY / "build", help="the build directory")
    parser.addoption("--wine-prefix", help="test the Windows build, in this Wine prefix")


def pytest_collection_modifyitems(config, items):
    foreign = "posix" if config.getoption("--wine-prefix") else "wine"
    config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker(foreign)])
    items[:] = [i for i in items if not i.get_closest_marker(foreign)]


@pytest.fixture(scope="session")
def build(pytestconfig):
    return pytestconfig.invocation_params.dir / pytestconfig.getoption("--build")


@pytest.fixture(scope="session")
def wine_prefix(pytestconfig):
    """A prefix whose server stays up between runs, or None when the Linux build is tested."""
    option = pytestconfig.getoption("--wine-prefix")
    if not option:
        yield None
        return
    prefix = pytestconfig.invocation_params.dir / option
    prefix.mkdir(parents=True, exist_ok=True)
    # Wine's services outlive the command that starts them, and would hold a pipe open.
    quiet = {
        "env": {**os.environ, **WineTool.settings(prefix)},
        "stdin": subprocess.DEVNULL,
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.DEVNULL,
    }
    subprocess.run(["wineserver", "-p"], **quiet)
    try:
        subprocess.run(["wine", "wineboot"], check=True, **quiet)
        yield prefix
    finally:
        subprocess.run(["wineserver", "-k"], **quiet)


@pytest.fixture(autouse=True)
def own_directory(tmp_path, monkeypatch):
    directory = Path(tmp_path, "work")
    directory.mkdir()
    monkeypatch.chdir(directory)


@pytest.fixture
def tool(build, wine_prefix, tmp_path):
    """fatinspect, on a machine with no driver until the test installs the fake one."""
    return WineTool(build, wine_prefix) if wine_prefix else PosixTool(build, tmp_path)
