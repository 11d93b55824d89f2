"""Which CUDA device code a file holds, and whether it will load on a GPU."""

from ._api import check, inspect, preflight, version
from ._types import (
    Advice,
    Container,
    Error,
    Gpu,
    GpuReport,
    Image,
    Inventory,
    Report,
    Result,
    Verdict,
)

__all__ = [
    "Advice",
    "Container",
    "Error",
    "Gpu",
    "GpuReport",
    "Image",
    "Inventory",
    "Report",
    "Result",
    "Verdict",
    "check",
    "inspect",
    "preflight",
    "version",
]
