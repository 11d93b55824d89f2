"""Adds the tools and the library to the wheel.

FATBIN_PREBUILT names a directory that holds them and the notices of their dependencies, and
FATBIN_PLATFORM is their platform tag, as `make wheel` sets them. Otherwise they are compiled here.
"""

from __future__ import annotations

import os
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LINUX_FILES = ("fatinspect", "libfatbin.so")
WINDOWS_FILES = ("fatinspect.exe", "fatbin.dll")


class NativeFiles(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            sys.exit("fatbin cannot be installed as editable, since it holds compiled files")
        prebuilt = os.environ.get("FATBIN_PREBUILT")
        if prebuilt:
            directory, platform = Path(prebuilt), os.environ["FATBIN_PLATFORM"]
        else:
            directory, platform = self.compile(), sysconfig.get_platform().replace("-", "_")
        windows = platform.startswith("win")

        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{platform}"
        for name in WINDOWS_FILES if windows else LINUX_FILES:
            build_data["force_include"][str(directory / name)] = f"fatbin/{name}"
        if not windows:
            # The module does not use it, so it goes straight to the environment's commands.
            build_data["shared_scripts"][str(directory / "fatedit")] = "fatedit"
        if prebuilt:
            build_data["force_include"][str(directory / "licenses")] = "fatbin/licenses"

    def compile(self) -> Path:
        if not sys.platform.startswith("linux"):
            sys.exit("fatbin builds from source on Linux only; on Windows, install its wheel")
        # Removed when the build ends and this object goes.
        self.scratch = tempfile.TemporaryDirectory(prefix="fatbin-")
        command = ["make", f"-j{os.cpu_count() or 1}", f"BUILD={self.scratch.name}"]
        try:
            subprocess.run(
                [*command, "LDFLAGS=-s " + os.environ.get("LDFLAGS", "")], cwd=self.root, check=True
            )
        except (OSError, subprocess.CalledProcessError) as error:
            sys.exit(f"{error}\ndocs/install.md lists the packages that building fatbin needs")
        return Path(self.scratch.name)
