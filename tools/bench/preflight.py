"""Imports PyTorch, and prints the median seconds of fatbin_preflight() in the named library."""

from __future__ import annotations

import ctypes
import importlib
import statistics
import sys
import time

LOADS = (1, 2)  # FATBIN_VERDICT_NATIVE and FATBIN_VERDICT_JIT


def main() -> int:
    importlib.import_module("torch")
    library = ctypes.CDLL(sys.argv[1])
    times = []
    for _ in range(int(sys.argv[2])):
        # The verdict is the first field of the report.
        report = ctypes.POINTER(ctypes.c_int)()
        start = time.perf_counter()
        library.fatbin_preflight(None, ctypes.byref(report))
        times.append(time.perf_counter() - start)
        if report[0] not in LOADS:
            sys.exit(f"the verdict is {report[0]}, so this is not the check of a working program")
        library.fatbin_report_free(report)
    print(statistics.median(times))
    return 0


if __name__ == "__main__":
    sys.exit(main())
