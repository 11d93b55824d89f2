"""What release 1 promised: the lines of schema-1.txt may be added to, never changed."""

import re
from pathlib import Path

import pytest
from binaries import REPOSITORY, elf, write
from jsonschema import Draft202012Validator
from runner import SCHEMA, VALIDATOR

LINES = Path(__file__).with_name("schema-1.txt").read_text().splitlines()


def promised(kind):
    return [line.partition(" ")[2] for line in LINES if line.startswith(f"{kind} ")]


def keys(schema, path=""):
    """Each key as "path types", with a ? after an optional one, and each value of an enum."""
    for name, child in schema.get("properties", {}).items():
        yield from describe(child, f"{path}.{name}", "" if name in schema["required"] else "?")


def describe(schema, path, mark=""):
    if "$ref" in schema:
        schema = SCHEMA["$defs"][schema["$ref"].rpartition("/")[2]]
    types = schema["type"]
    yield f"{path}{mark} {types if isinstance(types, str) else '|'.join(types)}"
    for choice in (schema, *schema.get("anyOf", [])):
        yield from (f"{path} = {value}" for value in choice.get("enum", []) if value is not None)
    yield from keys(schema, path)
    for keyword, step in (("items", "[]"), ("additionalProperties", "{}")):
        if keyword in schema:
            yield from describe(schema[keyword], path + step)


def test_the_schema_is_valid_and_keeps_every_key():
    Draft202012Validator.check_schema(SCHEMA)
    assert promised("key") and set(promised("key")) - set(keys(SCHEMA)) == set()


def test_added_keys_pass_the_published_schema_but_not_these_tests(tool):
    report = dict(tool.json(write("a.so", elf("sm80"))))
    report["files"][0]["added"] = 1
    assert Draft202012Validator(SCHEMA).is_valid(report)
    assert not VALIDATOR.is_valid(report)


def test_the_help_has_every_option(tool):
    run = tool.run("--help")
    assert (run.status, run.err) == (0, "")
    assert set(promised("option")) - set(re.findall(r"--[a-z-]+", run.out)) == set()


@pytest.mark.parametrize("line", promised("exit"))
def test_exit_statuses(tool, line):
    status, *arguments = line.split()
    write("sm80.so", elf("sm80"))
    write("sm90.so", elf("sm90"))
    write("plain.so", elf())
    assert tool.run(*arguments).status == int(status)


def test_the_version_is_the_headers(tool):
    header = (REPOSITORY / "include/fatbin.h").read_text("utf-8")
    version = re.search(r'LIBFATBIN_VERSION "(.*)"', header)[1]
    assert tool.run("--version").out.splitlines()[0] == f"fatinspect {version}"
    assert tool.json(write("a.so", elf()))["version"] == version
