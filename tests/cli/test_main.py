import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from arbridge.cli import app
from testkit.cli import assert_refused, call, run

COMMANDS = typer.main.get_command(app).commands


def test_help_loads_no_heavy_library():
    script = f"""
import sys
from arbridge.cli import main
codes = [main([*command, "--help"]) for command in [[]] + [[name] for name in {list(COMMANDS)}]]
sys.exit(any(codes) or " ".join({{"numba", "numpy", "cv2", "zmq", "PIL"}} & set(sys.modules)) or None)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=100)
    assert (result.returncode, result.stderr) == (0, "")
    assert "serve" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["serv"], "'serve'"),
        (["serve", "--port", "x"], "--port"),
        (["serve", "--what"], "--what"),
        (["track"], "SOURCE"),
        (["serve", "--source", "0"], "--camera 0"),
    ],
)
def test_a_usage_error_is_one_line(arguments, cause):
    assert_refused(call(*arguments), cause)


def test_the_overview_cuts_no_description_short():
    overview = call("-h").stdout.partition("Commands:")[2]
    assert "serve" in overview
    assert "..." not in overview


def test_a_usage_error_does_not_repeat_a_password():
    result = call("serve", "rtsp://admin:hunter2@127.0.0.1/live")
    assert_refused(result, "rtsp://")
    assert "hunter2" not in result.stderr


@pytest.mark.parametrize("command", ["serve", "track"])
def test_the_manual_lists_exactly_the_options_that_there_are(command):
    page = (Path(__file__).parents[2] / "docs" / "cli.md").read_text("utf-8")
    sections = {section.split("\n")[0]: section for section in page.split("\n## ")}
    table = sections[command] + sections["Options of both serve and track"]
    documented = {
        flag for cell in re.findall(r"^\| (`--.*?) \|", table, re.M) for flag in re.findall(r"--[\w-]+", cell)
    }
    assert documented == set(re.findall(r"(?:^  |/ )(--[\w-]+)", call(command, "--help").stdout, re.M)) - {"--help"}


def test_a_machine_without_a_desktops_libraries_is_told_what_to_install(tmp_path):
    (tmp_path / "cv2.py").write_text("raise ImportError('libGL.so.1: cannot open shared object file: No such file')")
    paths = os.pathsep.join([str(tmp_path), *sys.path])
    result = run("serve", "--demo", "--port", 0, env=os.environ | {"PYTHONPATH": paths})
    assert_refused(result, "libGL.so.1", "libgl1", "opencv-python-headless")
