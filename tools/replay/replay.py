"""Checks fatinspect's answers on real wheels against tables of right answers.

tests/fixtures/README.md describes the tables. The wheels come from the package index.
"""

import argparse
import csv
import json
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Row = dict[str, str]

NEWEST_GLIBC = 39
GOOD = ("native", "jit")
BAD = ("fails", "partial")


def platform_tags(platform: str) -> list[str]:
    if platform.startswith("win"):
        return [platform]
    glibcs = [f"_2_{minor}" for minor in range(NEWEST_GLIBC, 4, -1)]
    return [f"manylinux{glibc}_{platform}" for glibc in (*glibcs, "2014", "2010", "1")]


def pip(action: str, platform: str, python: str, *arguments: str) -> str:
    return subprocess.run(
        [sys.executable, "-m", "pip", action, "--disable-pip-version-check", "--no-cache-dir"]
        + ["--only-binary=:all:", f"--python-version={python}", *arguments]
        + [f"--platform={tag}" for tag in platform_tags(platform)],
        check=True,
        stdout=subprocess.PIPE,
        text=True,
    ).stdout


def download(requirement: str, platform: str, python: str, directory: Path) -> Path:
    output = pip("download", platform, python, "--no-deps", f"--dest={directory}", requirement)
    return directory / str(re.findall(r"[^\s/]+\.whl", output)[-1])


def prepare(row: Row, wheels: Path, scratch: Path) -> Path:
    """The wheel itself, a directory that holds just the row's packages, or a whole environment."""
    requirements, site = row["install"].split(), scratch / "site-packages"
    if row["evidence"].startswith("Environment"):
        options = "--no-compile", "--no-warn-conflicts", f"--target={site}"
        pip("install", row["platform"], row["python"], *options, *requirements)
        return site
    paths = [download(one, row["platform"], row["python"], wheels) for one in requirements]
    if not row["evidence"].startswith("Installed"):
        return paths[0]
    for path in paths:
        with zipfile.ZipFile(path) as wheel:
            wheel.extractall(site)
    return site


def holds(expectation: str, device: dict[str, Any]) -> bool:
    verdict = device["verdict"]
    return {
        "works": verdict in GOOD,
        "fails": verdict in BAD,
        "warns": verdict not in GOOD or bool(device["cautions"]),
        "open": verdict not in GOOD + BAD and bool(device["notes"] or device["culprits"]),
    }[expectation]


def replay(tool: Path, row: Row, path: Path) -> Iterator[tuple[str, str, bool]]:
    """Yields each GPU with what the tool said, and whether that is right."""
    gpus = row["gpus"].split(",")
    command = [str(tool), str(path), *(f"--gpu={gpu}" for gpu in gpus)]
    if row["driver"] != "-":
        command.append(f"--driver={row['driver']}")
    report = json.loads(subprocess.run([*command, "--json"], stdout=subprocess.PIPE).stdout)
    is_said = row["says"] == "-" or row["says"] in (
        subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout.replace("\n", " ")
    )
    for gpu, device in zip(gpus, report["devices"], strict=True):
        said = device["verdict"] + "".join(sorted({f" +{c['kind']}" for c in device["cautions"]}))
        if not is_said:
            said += f', without "{row["says"]}"'
        yield gpu, said, is_said and holds(row["expect"], device)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fatinspect", type=Path, required=True)
    parser.add_argument("--wheels", type=Path, help="keep the downloads here")
    parser.add_argument("--only", default="", help="a pattern that picks rows by their packages")
    parser.add_argument("tables", type=Path, nargs="+")
    arguments = parser.parse_args()
    outcomes = []
    for table in arguments.tables:
        for row in csv.DictReader(table.read_text().splitlines(), delimiter="\t"):
            if not re.search(arguments.only, row["install"]):
                continue
            with tempfile.TemporaryDirectory() as scratch:
                path = prepare(row, arguments.wheels or Path(scratch), Path(scratch))
                results = list(replay(arguments.fatinspect, row, path))
            outcomes.append(all(is_right for _, _, is_right in results))
            answers = "; ".join(f"{gpu}: {said}" for gpu, said, _ in results)
            print("right" if outcomes[-1] else "WRONG", row["install"], row["expect"], answers)
    print(f"{outcomes.count(True)} passed, {outcomes.count(False)} failed")
    return 0 if outcomes and all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
