"""Runs commands under --run, and reads the report."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from binaries import PTX, container, image, ptx, write
from runner import HANG_SECONDS, VALIDATOR, portable


def unit(cc, *kernels, version="8.0"):
    """A container of PTX. An H100 can run it if cc is at most 90 and the version at most 9.0."""
    return container(image(PTX, cc, ptx(cc, *kernels, version=version) + b"\0"))


def python(code):
    """A command that runs code with the functions of cuda_user.py at hand."""
    start = f"import sys; sys.path.append({str(Path(__file__).parent)!r})\nfrom cuda_user import *"
    return [sys.executable, "-ISBc", f"{start}\n{code}"]


def compiled(name, source, *flags):
    subprocess.run(["cc", "-o", name, write(f"{name}.c", source.encode()), *flags], check=True)
    return f"./{name}"


def report_in(path):
    report = json.loads(Path(path).read_text())
    VALIDATOR.validate(report)
    return report


@dataclass
class Watched:
    status: int
    out: bytes
    err: bytes
    report: dict

    def __getitem__(self, key):
        return self.report["run"][key]

    @property
    def failure(self):
        (failure,) = self["failures"]
        return failure

    @property
    def named(self):
        """The file, kernel and error of each failure."""
        return [(portable(f["path"]), f["kernel"], f["cuda_error"]) for f in self["failures"]]

    @property
    def verdicts(self):
        """Of the files with device code, on the first GPU."""
        found = {portable(f["path"]): f["results"][0]["verdict"] for f in self.report["files"]}
        return {path: verdict for path, verdict in found.items() if verdict != "none"}


def command_line(tool, command, *options):
    return [*tool.command, "--json", "--output=report.json", *options, "--run", "--", *command]


def watch(tool, command, *options, stdin=b"", launcher=(), **variables):
    Path("report.json").unlink(missing_ok=True)
    done = subprocess.run(
        [*launcher, *command_line(tool, command, *options)],
        input=stdin,
        capture_output=True,
        env={**tool.environment, **variables},
        timeout=HANG_SECONDS,
    )
    assert Path("report.json").exists(), done.stderr
    assert b"Sanitizer" not in done.stderr, done.stderr
    assert not list(tool.temporary.iterdir()), "a temporary file was left behind"
    return Watched(done.returncode, done.stdout, done.stderr, report_in("report.json"))


def watch_as_text(tool, command, **variables):
    line = [*tool.command, "--run", "--", *command]
    environment = {**tool.environment, **variables}
    return subprocess.run(
        line, capture_output=True, text=True, env=environment, timeout=HANG_SECONDS
    )
