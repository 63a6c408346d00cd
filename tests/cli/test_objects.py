import json
import re
import shlex
from dataclasses import replace
from pathlib import Path

import pytest

from arbridge.store.objects import ObjectStore
from testkit.cli import assert_refused, call
from tests.store.conftest import ell as ell


@pytest.fixture
def store(ell):
    store = ObjectStore()
    store.save(replace(ell, name="mug", taught=1))
    store.save(replace(ell, name="[red]José\x1b[2J", size=None, taught=2))
    return store


def listed():
    return {entry["name"]: entry["size"] for entry in json.loads(call("objects", "--json").stdout)}


def test_an_empty_store_says_how_to_teach(home):
    result = call("objects")
    assert (result.returncode, result.stdout) == (0, "")
    assert "arbridge serve" in result.stderr
    assert not home.exists()


def test_the_list_shows_names_as_text(store):
    _, mug, other = call("objects", "list").stdout.splitlines()
    assert mug.endswith("7.0 cm  mug")
    assert other.endswith("unknown  [red]José\\x1b[2J")


def test_rename_size_and_remove(store):
    assert call("objects", "rename", "mug", "cup").returncode == 0
    assert call("objects", "size", "cup", "11", "cm").returncode == 0
    assert call("objects", "remove", "[red]José\x1b[2J").returncode == 0
    assert listed() == {"cup": 0.11}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["remove", "mug", "ghost"], "'ghost'"),
        (["rename", "ghost", "a"], "'ghost'"),
        (["rename", "mug", ""], "1 to 100 characters"),
        (["size", "mug", "0"], "metres"),
        (["size", "mug", "9.5"], "'mug' would be 9.5 metres"),
        (["size", "mug", "nan"], "metres"),
        (["import", "missing.arobjects"], "missing.arobjects"),
        (["import", __file__], "not a file of arbridge objects"),
    ],
)
def test_a_refusal_changes_nothing(store, arguments, cause):
    before = listed()
    assert_refused(call("objects", *arguments), cause)
    assert listed() == before


def test_props_travel_to_another_machine(store, tmp_path, monkeypatch):
    props, before = tmp_path / "José 测试" / "props.arobjects", listed()
    assert call("objects", "export", props).returncode == 0
    monkeypatch.setenv("ARBRIDGE_HOME", str(tmp_path / "elsewhere"))
    assert call("objects", "import", props).returncode == 0
    assert listed() == before


def test_export_and_import_write_over_nothing_unasked(store, tmp_path):
    props = tmp_path / "props.arobjects"
    call("objects", "export", props, "mug")
    call("objects", "size", "mug", "0.5")
    assert_refused(call("objects", "export", props), "--replace")
    assert_refused(call("objects", "import", props), "'mug'", "--replace")
    assert listed()["mug"] == 0.5
    assert call("objects", "import", props, "--replace").returncode == 0
    assert listed()["mug"] == 0.07


def test_the_commands_in_the_manual_work(ell, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ObjectStore().save(replace(ell, name="object 1"))
    page = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text("utf-8")
    for command in re.findall(r"^    arbridge (objects.*)", page, re.M):
        assert call(*shlex.split(command)).returncode == 0, command
    assert listed() == {"mug": 0.095}
