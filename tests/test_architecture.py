"""The import rules, as docs/architecture.md states them."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "arbridge"
_SECTION = (ROOT / "docs" / "architecture.md").read_text("utf-8").split("| In `arbridge/` |")[1].split("\n\n")[0]
ALLOWED = {name: re.findall("`(.+?)`", cell) for name, cell in re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", _SECTION, re.M)}
SHARED = [path.stem for path in PACKAGE.glob("[!_]*.py")]
IMPURE = {"time", "datetime", "random", "os", "io", "pathlib", "socket", "zmq", "threading", "concurrent", "subprocess"}


def imports(*paths):
    """The file and the full name of everything that they import, in functions too."""
    for path in paths:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{path} has a relative import"
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((path.relative_to(ROOT).as_posix(), prefix + alias.name) for alias in node.names)


def trespasses(paths, allowed):
    permitted = tuple(f"arbridge.{name}." for name in [*allowed, *SHARED, "system", "__version__"])
    ours = ((file, name) for file, name in imports(*paths) if name.startswith("arbridge."))
    return [(file, name) for file, name in ours if not f"{name}.".startswith(permitted)]


def test_the_table_lists_every_package():
    assert set(ALLOWED) == {path.parent.name for path in PACKAGE.glob("*/__init__.py")}


@pytest.mark.parametrize("package", ALLOWED)
def test_a_package_imports_only_what_the_table_allows(package):
    assert trespasses((PACKAGE / package).rglob("*.py"), [package, *ALLOWED[package]]) == []


def test_the_shared_modules_import_no_package():
    assert trespasses((PACKAGE / f"{name}.py" for name in SHARED), []) == []


def test_an_import_that_is_not_allowed_would_be_noticed():
    assert trespasses([PACKAGE / "pipeline" / "step.py"], ["pipeline"])


@pytest.mark.parametrize("package", ["vision", "controller"])
def test_the_computing_packages_touch_no_clock_file_socket_or_thread(package):
    found = imports(*(PACKAGE / package).rglob("*.py"))
    outside = ("arbridge.home.", "arbridge.files.", *(f"{name}." for name in IMPURE))
    assert [(file, name) for file, name in found if f"{name}.".startswith(outside)] == []


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("tests", ["benchmarks"]),
        ("benchmarks", ["tests"]),
        ("testkit", ["tests", "benchmarks"]),
        ("arbridge", ["tests", "benchmarks", "testkit"]),
    ],
)
def test_tests_and_benchmarks_share_only_the_test_kit(folder, forbidden):
    found = imports(*(ROOT / folder).rglob("*.py"))
    assert [(file, name) for file, name in found if name.split(".")[0] in forbidden] == []
