"""Installed Python packages, as pip leaves them."""

from pathlib import Path

from binaries import elf, write


def install(name, files, version="1.0", into="env"):
    """Writes the files of a package and its records, and returns the environment's directory."""
    records = Path(into, f"{name}-{version}.dist-info")
    write(records / "METADATA", f"Name: {name}\nVersion: {version}\n".encode())
    write(records / "RECORD", "".join(f"{path},,\n" for path in files).encode())
    for path, content in files.items():
        write(Path(into, path), content)
    return into


def ampere_and_hopper():
    """Two packages: "broad" has code for 8.0 and 9.0, and "narrow" for 8.0 alone."""
    install("broad", {"broad/core.so": elf("sm80-sm90-ptx90")})
    return install("narrow", {"narrow/lib/ops.so": elf("sm80")}, version="2.5")
