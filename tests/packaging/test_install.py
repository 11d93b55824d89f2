"""make dist, install and uninstall, and linking with pkg-config."""

import pytest
from consumer import VERSION, assert_main_job, files_under, run

PRINT_VERSION = """
#include <stdio.h>
#include <fatbin.h>
int main(void) { fatbin_preflight(NULL, NULL); return puts(fatbin_version()) < 0; }
"""


def test_main_job_from_an_installed_tarball(source, prefix, driver):
    assert not (source / ".git").exists()
    assert_main_job(prefix / "bin/fatinspect", driver)


def test_staged_install_and_uninstall(make, tmp_path):
    stage = tmp_path / "a stage"
    variables = [f"DESTDIR={stage}", "PREFIX=/opt/gpu", "LIBDIR=/opt/gpu/lib64"]
    make("install", *variables)
    assert files_under(stage / "opt/gpu") == {
        "bin/fatinspect",
        "include/fatbin.h",
        "lib64/libfatbin.a",
        "lib64/libfatbin.so",
        "lib64/libfatbin.so.1",
        f"lib64/libfatbin.so.{VERSION}",
        "lib64/pkgconfig/fatbin.pc",
        "lib64/cmake/fatbin/fatbin-config.cmake",
        "lib64/cmake/fatbin/fatbin-config-version.cmake",
        "lib64/cmake/fatbin/fatbin-check-target.cmake",
        "lib64/cmake/fatbin/fatbin-run-check.cmake",
        "share/bash-completion/completions/fatinspect",
        "share/man/man1/fatinspect.1",
        "share/man/man3/libfatbin.3",
        "share/zsh/site-functions/_fatinspect",
    }
    run("grep", "-rF", stage, stage, status=1)
    search = stage / "opt/gpu/lib64/pkgconfig"
    flags = run("pkg-config", "--libs", "fatbin", PKG_CONFIG_PATH=search)
    assert flags.split() == ["-L/opt/gpu/lib64", "-lfatbin"]

    make("uninstall", *variables)
    assert files_under(stage) == set()
    assert list(stage.rglob("*fatbin*")) == []


@pytest.mark.parametrize("link", ["shared", "archive", "static"])
def test_pkg_config_link(link, prefix, pkg_config, tmp_path):
    flags = pkg_config("--cflags", "--libs", *([] if link == "shared" else ["--static"]))
    if link == "archive":
        flags[flags.index("-lfatbin")] = "-l:libfatbin.a"
    if link == "static":
        flags.append("-static")
    (tmp_path / "app.c").write_text(PRINT_VERSION)
    run("cc", "app.c", *flags, cwd=tmp_path)
    dynamic = run("readelf", "--dynamic", tmp_path / "a.out")
    assert ("[libfatbin.so.1]" in dynamic) == (link == "shared")
    assert run(tmp_path / "a.out", LD_LIBRARY_PATH=prefix / "lib").split() == [VERSION]
    assert pkg_config("--modversion") == [VERSION]
