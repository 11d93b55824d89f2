"""Builds packages and saved container images from dictionaries of member names and contents."""

import bz2
import gzip
import hashlib
import io
import json
import lzma
import tarfile
import zipfile
from dataclasses import dataclass

from binaries import ar, zstd

OCI = "application/vnd.oci.image."


@dataclass
class Link:
    target: str
    kind: bytes = tarfile.SYMTYPE


def hard_link(target):
    return Link(target, tarfile.LNKTYPE)


def tar(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            if isinstance(content, Link):
                entry.type, entry.linkname = content.kind, content.target
                archive.addfile(entry)
            else:
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def tar_header(name, size):
    entry = tarfile.TarInfo(name)
    entry.size = size
    return entry.tobuf(tarfile.GNU_FORMAT)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def conda(members):
    parts = {
        "metadata.json": b'{"conda_pkg_format_version": 2}',
        "info-x.tar.zst": zstd(tar({"info/index.json": b"{}"})),
        "pkg-x.tar.zst": zstd(tar(members)),
    }
    return zipped(parts, zipfile.ZIP_STORED)


def deb(members):
    data = tar({f"./{name}": content for name, content in members.items()})
    control = gzip.compress(tar({"./control": b"Package: x\n"}))
    return ar(
        {"debian-binary": b"2.0\n", "control.tar.gz": control, "data.tar.xz": lzma.compress(data)}
    )


# A package's name: how to build it, and what stands between that name and a member's.
KINDS = {
    "x.whl": (zipped, "!"),
    "x.zip": (lambda members: zipped(members, zipfile.ZIP_STORED), "!"),
    "x.tar": (tar, "!"),
    "x.tar.gz": (lambda members: gzip.compress(tar(members)), "!"),
    "x.tar.bz2": (lambda members: bz2.compress(tar(members)), "!"),
    "x.tar.xz": (lambda members: lzma.compress(tar(members)), "!"),
    "x.tar.zst": (lambda members: zstd(tar(members)), "!"),
    "x.conda": (conda, "!pkg-x.tar.zst!"),
    "x.deb": (deb, "!data.tar.xz!"),
}


def digest(content):
    return hashlib.sha256(content).hexdigest()


def image_config(layers):
    ids = [f"sha256:{digest(tar(layer))}" for layer in layers]
    config = {"architecture": "amd64", "os": "linux", "rootfs": {"type": "layers", "diff_ids": ids}}
    return json.dumps(config).encode()


def docker_save(layers):
    """The files of `docker save`. The top layer is stored first; the manifest has the order."""
    names = [f"{len(layers) - number:064x}/layer.tar" for number in range(len(layers))]
    config = image_config(layers)
    manifest = [{"Config": f"{digest(config)}.json", "RepoTags": ["x:1"], "Layers": names}]
    files = dict(sorted(zip(names, map(tar, layers))))
    files[manifest[0]["Config"]] = config
    return {**files, "manifest.json": json.dumps(manifest).encode()}


def oci_layout(layers):
    files = {}

    def blob(kind, content):
        files[f"blobs/sha256/{digest(content)}"] = content
        name = f"sha256:{digest(content)}"
        return {"mediaType": OCI + kind, "digest": name, "size": len(content)}

    def document(**keys):
        return json.dumps({"schemaVersion": 2, **keys}).encode()

    packed = [blob("layer.v1.tar+gzip", gzip.compress(tar(layer), mtime=0)) for layer in layers]
    manifest = document(config=blob("config.v1+json", image_config(layers)), layers=packed)
    files["index.json"] = document(manifests=[blob("manifest.v1+json", manifest)])
    files["oci-layout"] = b'{"imageLayoutVersion": "1.0.0"}'
    return dict(sorted(files.items()))
