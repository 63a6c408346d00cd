"""The addon as the editor sees it."""

import shutil

import pytest

from arbridge import __version__
from arbridge.engines.files import client_folder
from testkit.godot.engine import SAMPLE, complaints, run_headless
from tests.engines.test_install import ENABLED, contents

ADDONS = client_folder("godot") / "addons"


def test_the_addon_has_the_version_and_the_licence_of_the_package():
    assert f'version="{__version__}"' in (ADDONS / "arbridge/plugin.cfg").read_text()
    assert (ADDONS / "arbridge/LICENSE").read_text() == (SAMPLE.parents[1] / "LICENSE").read_text()


@pytest.mark.engine
def test_importing_into_an_empty_project_warns_of_nothing_and_changes_nothing(first_import):
    folder, output = first_import
    assert complaints(output) == []
    assert contents(folder / "addons") == contents(ADDONS)
    assert (folder / "project.godot").read_text() == "config_version=5\n" + ENABLED


@pytest.mark.engine
def test_installing_and_importing_the_sample_changes_none_of_its_files(sample):
    def own(folder):
        return {name: data for name, data in contents(folder).items() if not name.startswith((".godot/", "addons/"))}

    assert own(sample) == own(SAMPLE)


@pytest.mark.engine
def test_every_script_is_typed_and_free_of_warnings(sample, tmp_path):
    strict = "untyped_declaration unused_variable unused_parameter unused_signal shadowed_variable integer_division"
    strict += " shadowed_variable_base_class shadowed_global_identifier narrowing_conversion incompatible_ternary"
    lines = [f"gdscript/warnings/{name}=2" for name in strict.split()]
    lines += ["gdscript/warnings/exclude_addons=false", "gdscript/warnings/directory_rules={}"]
    (sample / "override.cfg").write_text("\n".join(["[debug]", *lines]))
    loads = [f'\tload("res://{path.relative_to(sample).as_posix()}")' for path in sample.rglob("*.gd")]
    script = tmp_path / "load.gd"
    script.write_text("\n".join(["extends SceneTree", "func _initialize() -> void:", *loads, "\tquit()"]))
    try:
        output = run_headless(sample, "--quit", "-s", script)
        assert complaints(output) == [], output
    finally:
        (sample / "override.cfg").unlink()


_CHECK = """@tool
extends EditorPlugin
func _ready():
    await get_tree().create_timer(0.1).timeout
    while EditorInterface.get_resource_filesystem().is_scanning():
        await get_tree().process_frame
    report("before")
    EditorInterface.set_plugin_enabled("arbridge", true)
    report("after")
    get_tree().quit()
func report(when):
    for entry in ProjectSettings.get_global_class_list():
        if "/nodes/" in entry.path:
            var node = load(entry.path).new()
            add_child(node)
            node._process(0.0) if node.has_method("_process") else node._physics_process(0.0)
            print("checked ", when, " ", entry.class, " ", node._get_configuration_warnings().size())
            node.free()
"""


@pytest.mark.engine
def test_copied_by_hand_the_nodes_warn_until_the_plugin_is_enabled(project, tmp_path):
    folder = tmp_path / "by hand"
    shutil.copytree(ADDONS, folder / "addons")
    (folder / "addons/check").mkdir()
    (folder / "addons/check/check.gd").write_text(_CHECK)
    (folder / "addons/check/plugin.cfg").write_text(
        '[plugin]\nname="check"\ndescription=""\nauthor=""\nversion="1"\nscript="check.gd"\n'
    )
    (folder / "project.godot").write_text(
        'config_version=5\n[editor_plugins]\nenabled=PackedStringArray("res://addons/check/plugin.cfg")\n'
    )
    output = run_headless(folder, "--editor")
    assert "SCRIPT ERROR" not in output
    rows = [line.split()[1:] for line in output.splitlines() if line.startswith("checked ")]
    assert len(rows) == 2 * 10
    for when, name, count in rows:
        needs_camera = name.endswith("3D") and name != "ARBridgeCamera3D"
        assert int(count) == (when == "before") + needs_camera, (when, name)
