"""Timings as Markdown, held against their targets."""

from __future__ import annotations

from dataclasses import dataclass

from timing import Timing


@dataclass(frozen=True)
class Target:
    """Either a least speed-up over the other command, or a greatest multiple of its time."""

    speedup: float | None = None
    multiple: float | None = None
    peak_mib: int | None = None

    def describe(self) -> str:
        parts = []
        if self.speedup:
            parts.append(f"at least {self.speedup:g} times as fast")
        if self.multiple:
            parts.append(f"at most {self.multiple:g} times as long")
        if self.peak_mib:
            parts.append(f"under {self.peak_mib} MiB")
        return ", ".join(parts) or "none"

    def outcome(self, ours: Timing, other: Timing) -> str:
        if self == Target() or ours.failed or other.failed:
            return "-"
        ratio = other.seconds / ours.seconds
        missed = []
        if (self.speedup and ratio < self.speedup) or (self.multiple and 1 / ratio > self.multiple):
            missed.append("time")
        if self.peak_mib and ours.peak_mib >= self.peak_mib:
            missed.append("memory")
        return "**missed:** " + ", ".join(missed) if missed else "met"


def time_cell(timing: Timing) -> str:
    if timing.failed:
        return f"failed (status {timing.status})"
    if timing.timed_out:
        return f"stopped at {timing.seconds:.0f} s"
    if timing.seconds < 1:
        return f"{timing.seconds * 1000:.1f} ms ({timing.runs})"
    return f"{timing.seconds:.2f} s ({timing.runs})"


def ratio_cell(ours: Timing, other: Timing, target: Target) -> str:
    if ours.failed or other.failed:
        return "-"
    speedup = other.seconds / ours.seconds
    value = 1 / speedup if target.multiple else speedup
    ratio = f"{value:,.0f}" if value >= 20 else f"{value:.2f}"
    return f"over {ratio}" if other.timed_out else ratio


def print_cells(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


class Table:
    """Prints rows as they come, since a suite can take minutes."""

    def __init__(self, title: str, ours: str, other: str, target: Target) -> None:
        self.target = target
        ratio = "Times as long" if target.multiple else "Times as fast"
        print(f"\n### {title}\n\nTarget: {target.describe()}.\n")
        print_cells("Input", ours, "MiB", other, "MiB", ratio, "Target")
        print_cells("---", *["---:"] * 5, "---")

    def add(self, name: str, ours: Timing, other: Timing, unlike: str | None = None) -> None:
        """unlike says why the two did not do the same work, if they did not."""
        print_cells(
            name,
            time_cell(ours),
            f"{ours.peak_mib:,.1f}",
            time_cell(other),
            f"{other.peak_mib:,.1f}",
            "-" if unlike else ratio_cell(ours, other, self.target),
            unlike or self.target.outcome(ours, other),
        )
