"""The fatinspect command, which hands over to the program beside this file."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

TOOL = str(Path(__file__).with_name("fatinspect.exe" if sys.platform == "win32" else "fatinspect"))


def run(arguments: list[str]) -> NoReturn:
    if sys.platform == "win32":
        # Ctrl+C reaches the child as well, which decides what to do.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        sys.exit(subprocess.call([TOOL, *arguments]))
    else:
        # Python ignores these signals, and a program that it starts would inherit that.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        os.execv(TOOL, [TOOL, *arguments])


def main() -> NoReturn:
    run(sys.argv[1:])
