"""python -m fatbin: fatinspect, with this environment's packages as the default path."""

from __future__ import annotations

import getopt
import os
import re
import subprocess
import sys

from ._tool import TOOL, run


def needs_path(arguments: list[str]) -> bool:
    """Whether the arguments name nothing to inspect. The tool's help says which take a value."""
    usage = subprocess.run([TOOL, "--help"], stdout=subprocess.PIPE, encoding="utf-8").stdout
    short_options, long_options = "", []
    for letter, name, value in re.findall(r"^ +(?:-(\w), )?--([\w-]+)([ =]\S)?", usage, re.M):
        short_options += letter + (":" if letter and value else "")
        long_options.append(name + ("=" if value else ""))
    try:
        options, paths = getopt.gnu_getopt(arguments, short_options, long_options)
    except getopt.GetoptError:
        return False  # The tool will explain.
    return not paths and "--pid" not in dict(options)


def package_directories() -> list[str]:
    named = (
        path for path in sys.path if os.path.basename(path) in ("site-packages", "dist-packages")
    )
    return list(dict.fromkeys(os.path.realpath(path) for path in named if os.path.isdir(path)))


if __name__ == "__main__":
    given = sys.argv[1:]
    run(given + package_directories() if needs_path(given) else given)
