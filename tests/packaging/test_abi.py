"""The header in other people's programs, and that the ABI check tells growth from breakage."""

import re
import sys

import pytest
from consumer import HEADER, ROOT, STRICT, run

# Names that NVIDIA's fatbinary_section.h, and fatbinary.h of older toolkits, define.
NVIDIA_MACROS = """
    fatbinary_section_INCLUDED fatbinary_INCLUDED FATBINC_MAGIC FATBINC_VERSION
    FATBINC_LINK_VERSION FATBIN_CONTROL_SECTION_NAME FATBIN_DATA_SECTION_NAME FATBIN_SEGMENT_NAME
    FATBIN_PRELINK_DATA_SECTION_NAME FATBIN_MAGIC OLD_STYLE_FATBIN_MAGIC FATBIN_VERSION
    FATBIN_KIND_PTX FATBIN_KIND_ELF FATBIN_KIND_OLDCUBIN FATBIN_KIND_IR FATBIN_FLAG_64BIT
    FATBIN_FLAG_DEBUG FATBIN_FLAG_CUDA FATBIN_FLAG_OPENCL FATBIN_FLAG_LINUX FATBIN_FLAG_MAC
    FATBIN_FLAG_WINDOWS FATBIN_FLAG_HOST_MASK FATBIN_FLAG_OPT_MASK FATBIN_FLAG_COMPRESS
    FATBIN_FLAG_COMPRESS2
"""
LANGUAGES = [("c", "c99"), ("c", "c11"), ("c++", "c++11"), ("c++", "c++20")]


@pytest.mark.parametrize(("language", "standard"), LANGUAGES)
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("order", ["alone", "first", "last"])
def test_header_compiles(compiler, language, standard, order, tmp_path):
    include = "#include <fatbin.h>\n"
    macros = "".join(f"#define {name} 0x7\n" for name in NVIDIA_MACROS.split())
    start = {"alone": include * 2, "first": include + macros, "last": macros + include}[order]
    (tmp_path / "use").write_text(start + "int main(void) { return fatbin_preflight(0, 0); }\n")
    flags = [f"-std={standard}", *STRICT, "-I", ROOT / "include", "-x", language]
    run(compiler, *flags, "-c", "use", "-o", "use.o", cwd=tmp_path)
    assert "fatbin_preflight" in run("nm", "-u", tmp_path / "use.o").split()


def check_abi(directory, header, *options, status=0, unlisted=None):
    """Runs the check on a library of empty functions, made from the text of a header."""
    declarations = re.findall(r"^FATBIN_API ([^(;]*?(\w+)\([^;]*);", header, re.M)
    bodies = "".join(f"{text} {{}}\n" for text, _ in declarations)
    names = "".join(f"\t{name};\n" for _, name in declarations if name != unlisted)
    (directory / "fatbin.h").write_text(header)
    (directory / "empty.c").write_text(f'#include "fatbin.h"\n{bodies}')
    (directory / "symbols.map").write_text(f"FATBIN_1.0 {{\nglobal:\n{names}local: *;\n}};\n")
    link = ["-shared", "-fPIC", "-Wl,--version-script=symbols.map", "-o", "lib.so"]
    run("gcc", "-g", "-w", "empty.c", *link, cwd=directory)
    files = ["--header", "fatbin.h", "--map", "symbols.map", "--record", "record.abi", "lib.so"]
    tool = [sys.executable, ROOT / "tools/abi/abi.py"]
    return run(*tool, *files, *options, status=status, cwd=directory)


def replace(old, new):
    def edit(header):
        assert header.count(old) == 1
        return header.replace(old, new)

    return edit


def append(struct, field):
    pattern = rf"^(struct {struct} {{.*?)^}};"
    return lambda header: re.sub(pattern, rf"\1{field}\n}};", header, count=1, flags=re.M | re.S)


VERSION_FUNCTION = "FATBIN_API const char *fatbin_version(void);"
GROW_GPU = append("fatbin_gpu", "uint64_t memory;")
GROW_RESULT = append("fatbin_result", "uint64_t more;")
CHANGES = {
    "new function": (
        [replace(VERSION_FUNCTION, VERSION_FUNCTION + "\nFATBIN_API int fatbin_more(void);")],
        None,
    ),
    "new enum value": ([replace("FATBIN_OK = 0,", "FATBIN_OK = 0, FATBIN_MORE = 99,")], None),
    "appended fields": ([GROW_GPU, GROW_RESULT], None),
    "appended option": ([append("fatbin_open_options", "uint64_t limit;")], None),
    "removed function": ([replace(VERSION_FUNCTION, "")], "fatbin_version"),
    "new parameter": ([replace("fatbin_version(void)", "fatbin_version(int n)")], "fatbin_version"),
    "renumbered enum": ([replace("FATBIN_JIT_OFF = 3", "FATBIN_JIT_OFF = 9")], "FATBIN_JIT_OFF"),
    "removed field": ([replace("uint32_t cores_per_sm;", "")], "cores_per_sm"),
    "removed last field": ([replace("enum fatbin_advice_kind kind;", "")], "fatbin_advice"),
    "inserted field": (
        [replace("struct fatbin_result {", "struct fatbin_result { size_t more;")],
        "fatbin_result",
    ),
    "changed field in a struct that grew": (
        [GROW_GPU, replace("uint32_t cores_per_sm;", "float cores_per_sm;")],
        "cores_per_sm",
    ),
    "caller's struct grew": ([append("fatbin_pick", "int more;")], "fatbin_pick"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_abi_check(change, tmp_path):
    edits, culprit = CHANGES[change]
    check_abi(tmp_path, HEADER, "--rewrite")
    header = HEADER
    for edit in edits:
        header = edit(header)
    assert header != HEADER
    output = check_abi(tmp_path, header, status=1 if culprit else 0)
    assert culprit in output if culprit else "breaks" not in output


def test_a_function_left_out_of_the_version_script_fails(tmp_path):
    output = check_abi(tmp_path, HEADER, "--rewrite", status=1, unlisted="fatbin_close")
    assert "fatbin_close is not a function of lib.so" in output


def test_the_record_has_public_types_and_relative_paths_only():
    record = (ROOT / "docs/abi/libfatbin.abi").read_text()
    laid_out = set(re.findall(r"<class-decl name='(\w+)' size-in-bits", record))
    assert laid_out and laid_out <= set(re.findall(r"^struct (\w+) {", HEADER, re.M))
    assert "path='/" not in record


def test_a_released_abi_cannot_be_recorded_away(tmp_path):
    check_abi(tmp_path, HEADER, "--rewrite")
    (tmp_path / "record.abi").rename(tmp_path / "1.0.abi")
    broken = replace(VERSION_FUNCTION, "")(HEADER)
    assert "1.0.abi" in check_abi(tmp_path, broken, "--rewrite", "--released", "1.0.abi", status=1)
