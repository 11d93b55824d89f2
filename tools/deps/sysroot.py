"""Fetches the headers and libraries of glibc 2.28, as conda-forge packs them from AlmaLinux 8."""

from __future__ import annotations

import argparse
import asyncio
import tempfile
from pathlib import Path

import rattler

GLIBC = "2.28"
PACKAGES = {"x86_64": "sysroot_linux-64", "aarch64": "sysroot_linux-aarch64"}


async def install(package: str, scratch: Path) -> Path:
    records = await rattler.solve(
        ["conda-forge"], [f"{package}={GLIBC}"], virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, scratch / "prefix", scratch / "cache", show_progress=False)
    (sysroot,) = scratch.glob("prefix/*/sysroot")
    return sysroot


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("architecture", choices=PACKAGES)
    parser.add_argument("destination", type=Path)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory(dir=arguments.destination.parent) as scratch:
        sysroot = asyncio.run(install(PACKAGES[arguments.architecture], Path(scratch)))
        sysroot.rename(arguments.destination)


if __name__ == "__main__":
    main()
