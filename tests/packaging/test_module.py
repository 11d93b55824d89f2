"""The Python module, as installed from the wheel."""

import ctypes
import importlib.util
import json
import re
import sys

import pytest
from consumer import CONTAINERS, H100, HEADER, HOSTS, P2000, ROOT, run


@pytest.fixture(scope="module")
def fatbin(wheel_venv):
    (package,) = wheel_venv.glob("lib/python*/site-packages/fatbin/__init__.py")
    spec = importlib.util.spec_from_file_location("fatbin", package)
    module = sys.modules["fatbin"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture
def live(wheel_venv, driver):
    """Evaluates an expression in a process that has the fake driver and has loaded sm_90 code."""

    def evaluate(expression, **variables):
        code = f"""import ctypes, json, fatbin
sm80, sm90 = {str(HOSTS / "libsm80.so")!r}, {str(HOSTS / "libsm90.so")!r}
ctypes.CDLL(sm90)
try:
    print(json.dumps({expression}, default=vars))
except fatbin.Error as error:
    print(json.dumps(error.code))"""
        variables = {**driver, "FAKE_GPUS": f"{H100};{P2000}", **variables}
        return json.loads(run(wheel_venv / "bin/python", "-c", code, cwd="/", **variables))

    return evaluate


def assert_in_c(conditions, directory):
    assert conditions
    lines = [f'_Static_assert({condition}, "");\n' for condition in conditions]
    (directory / "facts.c").write_text("#include <fatbin.h>\n" + "".join(lines))
    run("cc", "-std=c11", "-fsyntax-only", "-I", ROOT / "include", directory / "facts.c")


def test_struct_layouts_are_the_headers(fatbin, tmp_path):
    conditions = []
    for name, struct in vars(fatbin._native).items():
        if not name.startswith("fatbin_"):
            continue
        # Of a struct that the library owns, the start is enough.
        relation = "==" if name.endswith(("_options", "_error")) else ">="
        conditions.append(f"sizeof(struct {name}) {relation} {ctypes.sizeof(struct)}")
        for field, _ in struct._fields_:
            layout = getattr(struct, field)
            conditions.append(f"offsetof(struct {name}, {field}) == {layout.offset}")
            conditions.append(f"sizeof(((struct {name} *)0)->{field}) == {layout.size}")
    assert_in_c(conditions, tmp_path)


def test_constants_are_the_headers(fatbin):
    tables = {"CHECK": fatbin._native.CHECK_FLAGS}
    for prefix, names in fatbin._native.ENUMS.items():
        tables[prefix] = {name: value for value, name in enumerate(names) if name}
    for prefix, table in tables.items():
        declared = re.findall(rf"^\tFATBIN_{prefix}_(\w+) = (\d+)", HEADER, re.M)
        assert table == {name.lower(): int(value) for name, value in declared}


def test_signatures_are_the_headers(fatbin):
    def ctype(declaration):
        pointers = declaration.count("*")
        struct = re.search(r"struct (\w+)", declaration)
        if struct or pointers:
            base = ctypes.c_char_p if "char" in declaration else ctypes.c_void_p
            base = ctypes.POINTER(getattr(fatbin._native, struct[1])) if struct else base
            return ctypes.POINTER(base) if pointers == 2 else base
        plain = {"void": None, "size_t": ctypes.c_size_t, "int": ctypes.c_int, "enum": ctypes.c_int}
        return plain[declaration.split()[0]]

    for name, signature in fatbin._native.FUNCTIONS.items():
        found = re.search(rf"^FATBIN_API ([^(;]*?)\b{name}\(([^)]*)\)", HEADER, re.M)
        parameters = [] if found[2] == "void" else found[2].split(",")
        assert signature == tuple(map(ctype, [found[1], *parameters])), name


def test_inspect(fatbin):
    path = CONTAINERS / "sm80-sm90-ptx90.fatbin"
    inventory = fatbin.inspect(path)
    assert inventory == fatbin.inspect(path.read_bytes()) == fatbin.inspect(str(path))
    assert (inventory.format, inventory.runtime) == ("fatbin", None)
    assert (inventory.sass, inventory.ptx) == (("sm_80", "sm_90"), ("compute_90",))
    (container,) = inventory.containers
    assert (container.offset, container.size) == (0, path.stat().st_size)
    images = {(image.kind, image.arch) for image in container.images}
    assert images == {("sass", "sm_80"), ("sass", "sm_90"), ("ptx", "compute_90")}
    assert fatbin.inspect(HOSTS / "cudart12.exe").runtime == "12"


@pytest.mark.parametrize(
    ("container", "options", "verdict", "cuda_error"),
    [
        ("sm90", {}, "native", 0),
        ("sm80", {}, "fails", 209),
        ("ptx80", {}, "jit", 0),
        ("sm90", {"jit": "force"}, "fails", 209),
    ],
)
def test_check(fatbin, container, options, verdict, cuda_error):
    (result,) = fatbin.check(CONTAINERS / f"{container}.fatbin", "H100", driver="13.0", **options)
    assert (result.verdict, result.cuda_error) == (verdict, cuda_error)
    assert (result.gpu.cc, result.gpu.driver_cuda) == ((9, 0), (13, 0))


def test_check_gives_the_librarys_advice(fatbin):
    (result,) = fatbin.check(HOSTS / "libsm80.so", "9.0")
    assert result.message == "no kernel image is available for execution on the device"
    assert any(item.kind == "rebuild" and "code=sm_90" in item.text for item in result.advice)


def test_strict_and_vendor_reach_the_library(fatbin):
    def verdict(name, **options):
        return fatbin.check(HOSTS / name, "9.0", **options)[0].verdict

    assert verdict("libcublas.so.13") == verdict("libmixed.so", vendor=True) == "native"
    assert verdict("libmixed.so") == verdict("libcublas.so.13", strict=True) == "partial"


@pytest.mark.parametrize(
    ("binary", "gpu", "code"),
    [
        (HOSTS / "absent.so", "9.0", "io"),
        (b"plain text", "9.0", "format"),
        ((HOSTS / "libsm90.so").read_bytes()[:200], "9.0", "damaged"),
        (HOSTS / "libsm90.so", "GT 730", "ambiguous"),
    ],
    ids=["io", "format", "damaged", "ambiguous"],
)
def test_errors(fatbin, binary, gpu, code):
    with pytest.raises(fatbin.Error) as raised:
        fatbin.check(binary, gpu)
    assert raised.value.code == code


@pytest.mark.parametrize("options", [{"gpu": "9.0\0"}, {"driver": "12.4"}, {"jit": "on"}])
def test_wrong_arguments(fatbin, options):
    with pytest.raises(ValueError):
        fatbin.check(HOSTS / "libsm90.so", **options)


def test_check_judges_the_visible_gpus(live):
    verdicts = "[(r.gpu.index, r.verdict) for r in fatbin.check(sm90)]"
    assert live(verdicts) == [[0, "native"], [1, "fails"]]
    assert live(verdicts, CUDA_VISIBLE_DEVICES=1) == [[0, "fails"]]
    assert live(verdicts, FAKE_CUDA_ERROR=100) == "no_gpu"


def test_preflight(live):
    report = live("fatbin.preflight()")
    assert (report["blocked"], report["verdict"]) == (False, "native")
    assert [entry["verdict"] for entry in report["gpus"]] == ["native", "fails"]

    report = live("fatbin.preflight(gpu_index=1)")
    assert report["blocked"] and "libsm90.so" in report["message"]
    assert report["gpus"][0]["result"]["cuda_error"] == 209

    assert live("[bool(fatbin.preflight(name)) for name in (sm80, sm90)]") == [True, False]


def test_preflight_without_a_gpu_does_not_block(live):
    report = live("fatbin.preflight()", FAKE_CUDA_ERROR=100)
    assert (report["blocked"], report["verdict"], report["gpus"]) == (False, "unknown", [])


def test_nvml_mode_leaves_cuda_uninitialised(live, tmp_path):
    both = "[fatbin.preflight(nvml=True).verdict, fatbin.check(sm90, nvml=True)[0].verdict]"
    assert live(both, FAKE_LOG=tmp_path / "calls") == ["native", "native"]
    assert "cuInit" not in (tmp_path / "calls").read_text().split()
