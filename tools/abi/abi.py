"""Holds a shared library to its version script, its header and its recorded ABI."""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

# Callers allocate these without stating a size, so they can never grow.
FIXED_STRUCTS = {"fatbin_error", "fatbin_pick"}


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def symbol_faults(library: Path, header: Path, version_script: Path) -> list[str]:
    symbols = output_of("nm", "--dynamic", "--defined-only", library)
    # Type A is the name of a version node.
    exported = set(re.findall(r"^\S+ [^A] (\w+)", symbols, re.M))
    declared = set(re.findall(r"^FATBIN_API [^(;]*?(\w+)\(", header.read_text(), re.M))
    listed = set(re.findall(r"^\s*(\w+);", version_script.read_text(), re.M))
    places = {library: exported, header: declared, version_script: listed}
    return [
        f"{name} is not a function of {place.name}"
        for place, names in places.items()
        for name in sorted((exported | declared | listed) - names)
    ]


def describe(library: Path, header: Path) -> str:
    """The public functions and types, with nothing that is particular to one machine."""
    description = output_of(
        "abidw",
        "--header-file",
        header,
        "--drop-private-types",
        "--exported-interfaces-only",
        "--no-architecture",
        "--no-comp-dir-path",
        "--no-corpus-path",
        "--no-elf-needed",
        "--no-show-locs",
        "--type-id-style",
        "hash",
        library,
    )
    if "<data-member" not in description:
        sys.exit(f"{library} has no debug information to take types from")
    return description


def structs(corpus: ElementTree.Element) -> list[ElementTree.Element]:
    return [struct for struct in corpus.iter("class-decl") if "size-in-bits" in struct.attrib]


def drop_appended_fields(corpus: ElementTree.Element, record: ElementTree.Element) -> None:
    """Cuts each struct that may grow back to its recorded fields.

    A suppression rule of abidiff would also hide other changes to a struct that has grown.
    """
    recorded = {struct.attrib["name"]: struct for struct in structs(record)}
    for struct in structs(corpus):
        name = struct.attrib["name"]
        if name in FIXED_STRUCTS or name not in recorded:
            continue
        old_size = recorded[name].attrib["size-in-bits"]
        appended = struct.findall("data-member")[len(recorded[name].findall("data-member")) :]
        # Old callers leave the padding of their options undefined, so no field may move into it.
        first_free = int(old_size) if name.endswith("_options") else 0
        if appended and int(appended[0].attrib["layout-offset-in-bits"]) >= first_free:
            for field in appended:
                struct.remove(field)
            struct.set("size-in-bits", old_size)


def is_compatible(description: str, record: Path) -> bool:
    corpus = ElementTree.fromstring(description)
    drop_appended_fields(corpus, ElementTree.parse(record).getroot())
    with tempfile.NamedTemporaryFile(suffix=".abi") as current:
        ElementTree.ElementTree(corpus).write(current.name)
        command = ["abidiff", "--no-default-suppression", "--no-added-syms"]
        return subprocess.run([*command, str(record), current.name]).returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("--header", type=Path, required=True)
    parser.add_argument("--map", type=Path, required=True)
    parser.add_argument("--record", type=Path, required=True)
    parser.add_argument(
        "--released", type=Path, nargs="*", default=[], help="records that are never rewritten"
    )
    parser.add_argument("--rewrite", action="store_true", help="record the ABI as it is now")
    arguments = parser.parse_args()

    faults = symbol_faults(arguments.library, arguments.header, arguments.map)
    if faults:
        sys.exit("\n".join(faults))
    description = describe(arguments.library, arguments.header)
    for record in arguments.released + ([] if arguments.rewrite else [arguments.record]):
        if not is_compatible(description, record):
            sys.exit(f"{arguments.library} breaks programs built against {record}")
    if arguments.rewrite:
        arguments.record.write_text(description)


if __name__ == "__main__":
    main()
