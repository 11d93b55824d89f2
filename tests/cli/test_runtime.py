"""Finding the runtime in files larger than the unit tests' builder makes."""

import subprocess

import pytest
from binaries import fixture, write

MIB = 1 << 20
STEP = 128 << 10
# cudaRuntimeGetVersion() of CUDA 12.4 on x86-64, and the text that every runtime has.
VERSION_FUNCTION = ".byte 0xc7, 0x07\n.long 12040\n.byte 0x31, 0xc0\n"
ERROR_TEXT = '.asciz "CUDA driver version is insufficient for CUDA runtime version"\n'


def library(code, constants, container):
    source = (
        f".text\n{code}.section .rodata\n{constants}"
        f'.section .nv_fatbin,"a"\n.incbin "{write("unit", fixture(container))}"\n'
        '.section .nvFatBinSegment,"aw"\n.long 0x466243b1, 1\n.zero 16\n'
        '.section .note.GNU-stack,"",%progbits\n'
    )
    command = ["cc", "-shared", "-nostdlib", "-o", "a.so", write("a.s", source.encode())]
    subprocess.run(command, check=True)
    return "a.so"


@pytest.mark.posix
@pytest.mark.parametrize("following", [0, STEP - 4, STEP - 30, 15 * MIB])
def test_a_static_runtime_is_found_behind_other_code(tool, following):
    rest = f".zero {following + 1}\n"
    path = library(".zero 64\n" + VERSION_FUNCTION + rest, ".zero 64\n" + ERROR_TEXT + rest, "sm80")
    assert tool.json("--gpu=8.0", path).file["runtime"] == "12.4"


@pytest.mark.posix
@pytest.mark.parametrize("container, gpu", [("sm80", "8.0"), ("ptx80", "8.0"), ("sm120", "12.0")])
def test_code_that_is_registered_needs_a_runtime_of_its_toolkits_major(tool, container, gpu):
    path = library(".long 0\n", ".long 0\n", container)
    report = tool.json(f"--gpu={gpu}", "--driver=12.8", path)
    assert (report.file["runtime"], report.result["cuda_error"]) == ("13", 35)
