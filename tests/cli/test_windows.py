"""What only the Windows build has to get right."""

import json
import os
import pty
import re
import select
import subprocess
from pathlib import Path

import pytest
from binaries import BUILT, REPOSITORY, elf, mingw, pe, write
from packages import KINDS
from runner import A100, H100, PosixTool, portable

pytestmark = pytest.mark.wine
WINDOWS_7_DLLS = {"advapi32", "bcrypt", "kernel32", "msvcrt", "ntdll", "ole32", "psapi"}
WINDOWS_7_DLLS |= {"shell32", "user32"}


def without_path_style(report):
    def convert(entry):
        paths = {key: portable(entry[key]) for key in ("path", "needed_by") if entry.get(key)}
        return {**entry, **paths}

    return json.loads(report.out, object_hook=convert)


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--gpu=6.1,8.6,9.0,12.0 --images --kernels --sizes --deep",
        "--gpu=rtx3070 --driver=12.4 --require=8.0;9.0+PTX --exact",
    ],
)
def test_json_equals_the_linux_builds(tool, build, tmp_path, options):
    linux = PosixTool(build, tmp_path)
    for name, (pack, _) in KINDS.items():
        write(f"packages/{name}", pack({"é/a.dll": pe("kernels"), "b.so": elf("ptx80")}))
    arguments = *options.split(), BUILT / "hosts/app.exe", BUILT, "packages"
    assert without_path_style(tool.json(*arguments)) == without_path_style(linux.json(*arguments))


@pytest.mark.parametrize("directory", ["Übung/日本語 🙂", "/".join(["d" * 60] * 5)])
def test_paths_in_any_script_and_of_any_length(tool, directory):
    library = write(f"{directory}/ядро.dll", pe("sm80", imports=("leaf.dll",)))
    leaf = write(f"{directory}/leaf.dll", pe("sm90"))
    assert tool.json(library.replace("/", "\\")).paths == [library, leaf]
    assert tool.json(".").paths == [leaf, library]
    assert "ядро.dll" in tool.run(f"--extract={directory}", "--no-deps", library).out
    assert len(list(Path(directory).glob("*.cubin"))) == 1


def test_wildcards(tool):
    for name in ("bin/a.dll", "bin/é.DLL", "bin/c.exe"):
        write(name, pe("sm80"))
    assert tool.json("bin\\*.dll").paths == ["bin/a.dll", "bin/é.DLL"]
    assert tool.json("bin\\?.exe").paths == ["bin/c.exe"]
    assert tool.json("bin\\*.sys").status == 2


def test_the_pattern_of_an_option_is_not_expanded(tool):
    for name in ("a.dll", "b.dll", "tree/c.dll", "tree/d.exe"):
        write(name, pe("sm80"))
    assert tool.json("--exclude", "*.dll", "tree").paths == ["tree/d.exe"]


def test_the_driver_is_loaded_from_system32_only(tool):
    write("nvcuda.dll", (tool.fakes / "nvcuda.dll").read_bytes())
    report = tool.json(write("a.dll", pe("sm80")), FAKE_GPUS=H100, WINEPATH=f"Z:{os.getcwd()}")
    assert "No NVIDIA driver" in report["notice"]


@pytest.mark.parametrize("name", ["fatinspect.exe", "fatbin.dll"])
def test_only_dlls_of_windows_are_imported(build, name):
    command = ["x86_64-w64-mingw32-objdump", "-p", build / "windows" / name]
    headers = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    imported = set(re.findall(r"dll name: (\S+)\.dll", headers.lower()))
    assert "kernel32" in imported and imported <= WINDOWS_7_DLLS


def test_the_preflight_example_goes_on_without_a_driver(tool, build):
    tool.command = ["wine", build / "windows/cpu_fallback.exe"]
    run = tool.run(LAUNCH_ERROR="35")
    assert run.status == 0 and "No NVIDIA driver was found" in run.out
    assert run.line("launch error: 35") < run.line("computed on the CPU: 12 24 36 48")


@pytest.mark.parametrize("options", [[], ["--nvml"]])
@pytest.mark.parametrize("gpu, verdict, place", [(A100, "native", "GPU"), (H100, "fails", "CPU")])
def test_the_preflight_example_judges_its_own_code(tool, build, options, gpu, verdict, place):
    sources = "examples/cpu_fallback.c", "tests/packaging/saxpy_stand_in.c"
    inputs = *(REPOSITORY / source for source in sources), build / "windows/fatbin.lib"
    write("fatbin.dll", (build / "windows/fatbin.dll").read_bytes())
    tool.command = ["wine", mingw("app.exe", f"-I{REPOSITORY}/include", *inputs, unit="sm80")]
    tool.install_driver(gpu)
    run = tool.run(*options)
    assert run.line(f"verdict: {verdict}") < run.line(f"computed on the {place}: 12 24 36 48")


def test_microsofts_linker_format_links_the_dll(tool, build):
    source = '#include <fatbin.h>\nint start(void) { return fatbin_identify("!<arch>\\n", 8); }\n'
    compiler = ["clang", "--target=x86_64-pc-windows-msvc", "-ffreestanding", "-c", "-oapp.obj"]
    include = f"-I{REPOSITORY}/include"
    subprocess.run([*compiler, include, write("app.c", source.encode())], check=True)
    linker = ["lld-link", "/nodefaultlib", "/subsystem:console", "/entry:start", "/out:app.exe"]
    subprocess.run([*linker, "app.obj", build / "windows/fatbin.lib"], check=True)
    write("fatbin.dll", (build / "windows/fatbin.dll").read_bytes())
    archive_format = 4
    assert subprocess.run(["wine", "app.exe"], env=tool.environment).returncode == archive_format


def test_a_console_of_its_own_shows_colour_and_any_script_and_waits_for_a_key(tool):
    """Wine makes a console for a program that starts on a terminal, as Explorer does."""
    path = write("ядро.dll", pe("sm80"))
    pid, terminal = pty.fork()
    if not pid:
        environment = {**tool.environment, "LC_ALL": "C.UTF-8"}
        os.execvpe(tool.command[0], [*tool.command, "--gpu=9.0", path], environment)
    screen = b""
    while b"window" not in screen:
        assert select.select([terminal], [], [], 120)[0]
        screen += os.read(terminal, 4096)
    assert "ядро.dll" in screen.decode() and re.search(rb"\x1b\[[0-9;]*[39]1m\W*WILL", screen)
    assert os.waitpid(pid, os.WNOHANG) == (0, 0)
    os.write(terminal, b"x")
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 1
    os.close(terminal)
