"""What only the Windows build has to get right."""

import os
import pty
import re
import select
import struct
import subprocess
import uuid
from pathlib import Path

import pytest
from binaries import BUILT, PTX, REPOSITORY, container, elf, image, mingw, pe, ptx, write
from packages import KINDS
from runner import A100, H100, PosixTool, portable

pytestmark = pytest.mark.wine
WINDOWS_7_DLLS = {"advapi32", "bcrypt", "kernel32", "msvcrt", "ntdll", "ole32", "psapi"}
WINDOWS_7_DLLS |= {"shell32", "user32"}


def leaves(value, place=""):
    """Each value of a report by its place, with paths in one style."""
    if isinstance(value, (dict, list)):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, f"{place}/{key}")
    elif value and place.endswith(("/path", "/needed_by")):
        yield place, portable(value)
    else:
        yield place, value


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
    # Only the Linux build would find a toolkit of this machine for the Linux fixtures.
    for paths in (("--no-deps", BUILT), (BUILT / "hosts/app.exe", "packages")):
        reports = [set(leaves(each.json(*options.split(), *paths))) for each in (tool, linux)]
        assert not sorted(reports[0] ^ reports[1], key=str)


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


def in_own_console(tool, *arguments):
    """Wine makes a console for a program that starts on a terminal, as Explorer does.

    Returns the screen and the exit status, having seen that the program waits for a key.
    """
    pid, terminal = pty.fork()
    if not pid:
        os.execvpe(tool.command[0], [*tool.command, *arguments], tool.environment)
    screen = b""
    while b"window" not in screen:
        assert select.select([terminal], [], [], 120)[0]
        screen += os.read(terminal, 4096)
    assert os.waitpid(pid, os.WNOHANG) == (0, 0)
    os.write(terminal, b"x")
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    os.close(terminal)
    return screen.decode(), status


def install_old_driver(tool, *gpus, level, version):
    tool.install_driver(*gpus)
    tool.environment.update(FAKE_CUDA_LEVEL=level, FAKE_DRIVER_VERSION=version)


def test_a_console_of_its_own_shows_colour_and_any_script_and_waits_for_a_key(tool):
    screen, status = in_own_console(tool, "--gpu=9.0", write("ядро.dll", pe("sm80")))
    assert "ядро.dll" in screen and re.search(r"\x1b\[[0-9;]*[39]1m\W*WILL", screen)
    assert status == 1 and "drag" not in screen


def test_a_double_click_tells_the_owner_of_a_gtx_760_what_fits(tool):
    install_old_driver(tool, "GeForce GTX 760:3.0", level="11040", version="474.30")
    screen, status = in_own_console(tool)
    words = " ".join(re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]", " ", screen).split())
    for part in ("GeForce GTX 760", "to 10.2", "470", "arch=compute_30,code=sm_30", "drag it"):
        assert part in words
    assert status == 2


def test_a_program_without_kernels_on_a_card_that_its_runtime_dropped(tool):
    install_old_driver(tool, "Tesla K40c:3.5", "NVS 310:2.1", level="9010", version="391.35")
    write("cudart64_91.dll", pe(name="cudart64_91.dll"))
    run = tool.run(write("query.exe", pe(imports=("cudart64_91.dll",))))
    assert run.line("Tesla K40c") == 0 and run.line("NVS 310", "caution")
    assert run.line("Caution", "NVS 310", "CUDA 9.1") and "CUDA 8.0" in run.words
    assert "CUDA_VISIBLE_DEVICES" in run.out


def test_cudnn_on_a_gtx_550_ti(tool):
    install_old_driver(tool, "GeForce GTX 550 Ti:2.1", level="9010", version="391.35")
    kepler = container(image(PTX, 30, ptx(30, b"k", version="5.0")))
    write("cudnn64_7.dll", pe(kepler, name="cudnn64_7.dll"))
    run = tool.run(write("net.exe", pe(imports=("cudnn64_7.dll",))))
    assert (run.status, run.line("GTX 550 Ti: WILL FAIL")) == (1, 0)
    assert "No release of cuDNN ever supported" in run.words and "without cuDNN" in run.words
    assert "-gencode" not in run.out


def shortcut(target):
    """A shell link that has only a LinkInfo structure, as in sections 2.1 and 2.3 of MS-SHLLINK."""
    kind = uuid.UUID("00021401-0000-0000-c000-000000000046").bytes_le
    header = struct.pack("<I16sI36xI12x", 76, kind, 2, 1)
    volume = struct.pack("<4I", 17, 3, 0, 16) + b"\0"
    path = f"Z:{Path(target).absolute()}".replace("/", "\\").encode() + b"\0"
    end = 28 + len(volume) + len(path)
    info = struct.pack("<7I", end + 1, 28, 1, 28, 28 + len(volume), 0, end) + volume + path
    return header + info + bytes(5)


@pytest.mark.parametrize("target", ["Program Files/app.exe", "Program Files"])
def test_a_shortcut_is_followed(tool, target):
    write("Program Files/app.exe", pe("sm80"))
    write("Desktop/Spiel für alle.LNK", shortcut(target))
    for argument in ("Desktop\\Spiel für alle.LNK", "Desktop\\*.lnk"):
        assert tool.json("--gpu=8.0", argument).verdicts == {"Program Files/app.exe": "native"}


def test_a_shortcut_that_leads_nowhere_is_an_error(tool):
    run = tool.run(write("gone.lnk", shortcut("gone.exe")), write("cut.lnk", shortcut("a")[:40]))
    assert run.status == 2 and "gone.exe: " in run.err
    assert re.search("cut.lnk: .*shortcut", run.err)


def test_a_slash_and_a_question_mark_ask_for_help(tool):
    assert tool.run("/?") == tool.run("app.exe", "/?") == tool.run("--help")
