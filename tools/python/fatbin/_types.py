"""What the functions return and raise. All of it is plain data that outlives the library's."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Verdict = Literal["native", "jit", "partial", "fails", "unknown", "none"]


class Error(Exception):
    """A file, GPU name or driver that cannot be used.

    `code` is "argument", "memory", "io", "format", "damaged", "limit" or "ambiguous", or "no_gpu"
    when a check of the live GPUs finds none.
    """

    def __init__(self, code: str, text: str) -> None:
        super().__init__(code, text)
        self.code = code
        self.text = text

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Image:
    """One build of a container's code."""

    kind: str  # "sass", "ptx", "lto" or "other"
    arch: str  # "sm_90a", "compute_120"
    stored_size: int
    size: int
    compression: str  # "none", "zlib", "lz4" or "zstd"


@dataclass(frozen=True)
class Container:
    """One piece of device code, usually a translation unit."""

    section: str
    member: str | None  # of an archive
    offset: int
    size: int
    role: str  # "unit", "linked", "input" or "data"
    images: tuple[Image, ...]


@dataclass(frozen=True)
class Inventory:
    """The device code of a file. The lists of architectures leave out containers without code."""

    format: str
    runtime: str | None  # "12.4", or "12" if only the major version is known
    sass: tuple[str, ...]
    ptx: tuple[str, ...]
    lto: tuple[str, ...]
    containers: tuple[Container, ...]


@dataclass(frozen=True)
class Gpu:
    """A GPU with its driver. Versions are (major, minor)."""

    name: str  # "" for a bare compute capability
    cc: tuple[int, int]
    architecture: str | None
    index: int | None
    uuid: str | None
    driver_version: str | None
    driver_cuda: tuple[int, int] | None  # None stands for the newest there is


@dataclass(frozen=True)
class Advice:
    kind: str  # "note", "fix" (for whoever runs the program) or "rebuild" (for whoever builds it)
    text: str


@dataclass(frozen=True)
class Result:
    """The verdict of one file on one GPU."""

    gpu: Gpu
    verdict: Verdict
    cuda_error: int | None  # 0 if the code loads, None if unknown
    message: str | None  # the text of that error
    reason: str
    target: str | None  # the architecture that most of the code loads from
    oldest_driver: str | None
    advice: tuple[Advice, ...]


@dataclass(frozen=True)
class GpuReport:
    """The part of a pre-flight report about one GPU, and the module that fares worst on it."""

    gpu: Gpu
    verdict: Verdict
    message: str
    module: str | None
    result: Result | None


@dataclass(frozen=True)
class Report:
    """What preflight() found. Like the C function's result, it is true only if `blocked` is."""

    blocked: bool  # device code is known not to load on any GPU that was judged
    verdict: Verdict  # on the GPU that fares best
    message: str
    gpus: tuple[GpuReport, ...]

    def __bool__(self) -> bool:
        return self.blocked
