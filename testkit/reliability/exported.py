"""Export the Godot sample, and let it play the demo scene in a file system that holds no Python (Linux)."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import psutil

from arbridge.bundle.build import FOLDER, PROGRAM
from testkit.godot.engine import SAMPLE, make_project, open_in_editor, run_headless

TEMPLATE = os.environ.get("GODOT_TEMPLATE") or shutil.which("godot-template-release")
_PATIENCE = 240
_PRESET = """
[preset.0]
name="Linux"
platform="Linux"
export_filter="all_resources"
include_filter=""
exclude_filter=""
[preset.0.options]
custom_template/release="{}"
binary_format/architecture="{}"
"""
_SETTINGS = """
[application]
run/flush_stdout_on_print=true
[arbridge]
server/arguments=PackedStringArray("--demo")
[autoload]
Onlooker="*res://onlooker.gd"
"""
_ONLOOKER = f"""extends Node
func _process(_delta):
	if get_tree().current_scene.field.score > 0:
		print("score ", get_tree().current_scene.field.score)
		set_process(false)
	elif Time.get_ticks_msec() > {_PATIENCE * 1000}:
		print("no score: ", ARBridge.status)
		get_tree().quit()
"""


def export(scratch: Path) -> Path:
    """The game's executable. Only `--demo` and a node that prints the score are added to the sample."""
    project, program = make_project(scratch / "project", SAMPLE), scratch / "export" / "starfall"
    architecture = os.uname().machine.replace("aarch64", "arm64")
    (project / "export_presets.cfg").write_text(_PRESET.format(Path(TEMPLATE).resolve(), architecture), "utf-8")
    (project / "onlooker.gd").write_text(_ONLOOKER)
    with (project / "project.godot").open("a") as settings:
        settings.write(_SETTINGS)
    program.parent.mkdir()
    open_in_editor(project)
    run_headless(project, "--export-release", "Linux", program)
    return program


def play(bundle: Path, scratch: Path) -> tuple[int, float]:
    """The first score, and the seconds that it took. The game is then killed, and its server must follow."""
    program, place = export(scratch), Path("/José's games/Star fall")
    sandbox = ["bwrap", "--unshare-net", "--clearenv", "--setenv", "HOME", "/home", "--dev", "/dev", "--proc", "/proc"]
    sandbox += ["--dir", "/home", "--dir", "/tmp"]
    seen = {path: place / path.name for path in program.parent.iterdir()} | {bundle: place / FOLDER}
    for outside, inside in (seen | {path: path for path in _system_libraries(program, bundle)}).items():
        sandbox += ["--ro-bind", outside, inside]
    command = [*sandbox, place / program.name, "--headless", "--max-fps", "60"]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as box:
        game = psutil.Process(box.pid)
        try:
            line = next((line for line in box.stdout if "score" in line), "the game ended")
            assert line.startswith("score"), line
            seconds = time.perf_counter() - started
            game, server = game.children(recursive=True)
            assert server.name() == PROGRAM
        finally:
            game.kill()
        box.stdout.read()  # until the server, which shares this pipe, has gone
    return int(line.split()[1]), seconds


def _system_libraries(game: Path, bundle: Path) -> set[Path]:
    """What the game links, and what the bundle links but does not carry."""

    def linked(*command: object, **variables: str) -> set[Path]:
        listing = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True).stdout
        return set(map(Path, re.findall(r"^\t(?:.* => )?(/.*) \(0x", listing, re.MULTILINE)))

    carried = list(bundle.rglob("*.so*"))
    needed = linked("ldd", bundle / PROGRAM, *carried)
    needed = {path for path in needed if path.name not in {each.name for each in carried}}
    libraries = needed | linked(game, LD_TRACE_LOADED_OBJECTS="1") | linked("ldd", bundle / PROGRAM)
    assert not any("python" in path.name for path in libraries)
    return libraries
