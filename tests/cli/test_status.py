"""What only a terminal is shown."""

import os
import subprocess
from contextlib import suppress

import pytest

from testkit import clips
from testkit.cli import COMMAND

pytestmark = pytest.mark.skipif(os.name != "posix", reason="pseudo-terminals")


def shown_in_terminal(*arguments):
    terminal, its_end = os.openpty()
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "100"}
    shown = b""
    with subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=its_end, stderr=its_end, env=environment) as process:
        os.close(its_end)
        with suppress(OSError):  # how Linux reports the end
            while part := os.read(terminal, 4096):
                shown += part
    os.close(terminal)
    assert process.returncode == 0, shown
    return shown.decode()


def test_serve_has_a_status_line_and_track_a_progress_bar(tmp_path):
    clip, box = clips.write_clip(tmp_path / "clip", 60), clips.box_option("[red]ball", clips.ball_box())
    assert "0 clients | [red]ball " in shown_in_terminal("serve", "--source", clip, *box, "--port", 0, "--no-preview")
    assert "60/60" in shown_in_terminal("track", clip, *box, "--out", tmp_path / "poses.jsonl")
