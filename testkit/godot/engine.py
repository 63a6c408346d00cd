"""Real Godot in a process of its own, running the GDScript that a test hands it."""

import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
import textwrap
from pathlib import Path

import cv2

from arbridge.engines.godot import install

HERE = Path(__file__).parent
SAMPLE = HERE.parents[1] / "examples/godot"
GODOT = os.environ.get("GODOT") or shutil.which("godot")
PATIENCE = 60
_COMPLAINT = re.compile(r"^(?:SCRIPT ERROR|SHADER ERROR|ERROR|WARNING):.*", re.MULTILINE)
# What a virtual display lacks.
_HARMLESS = re.compile(r"V-Sync|XOpenIM|XCreateIC")


def complaints(log):
    return [line for line in _COMPLAINT.findall(re.sub(r"\x1b\[[0-9;]*m", "", log)) if not _HARMLESS.search(line)]


def isolated(folder):
    """Keeps Godot away from the settings and saved games of whoever runs this."""
    return {name: str(folder) for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "APPDATA")}


def make_project(folder, template=None):
    """An empty project, or a copy of `template`, with the addon installed."""
    if template:
        shutil.copytree(template, folder, ignore=shutil.ignore_patterns(".godot", "addons"))
    else:
        folder.mkdir()
        (folder / "project.godot").write_text("config_version=5\n")
    install(folder)
    return folder


def run_headless(project, *options, environment=None):
    """Run Godot to its end and return its output."""
    command = [GODOT, "--headless", "--path", project, *options]
    ours = {"ARBRIDGE_HOME": str(project.parent / "home"), "ARBRIDGE_ENDPOINT": f"tcp://127.0.0.1:{free_port()}"}
    environment = (environment or os.environ | ours) | isolated(project.parent / "user")
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=200)
    assert done.returncode == 0, done.stdout
    return done.stdout.decode(errors="replace")


def open_in_editor(project):
    return run_headless(project, "--import")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Godot:
    """Its ARBridge autoload looks for a server on `port`. On leaving, Godot must not have complained of anything.

    With a `display` it renders; `expected` is a pattern for complaints that the test provokes.
    """

    def __init__(self, project, port, *, display=None, fps=120, options=(), expected=None, **environment):
        self.expected = expected
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name, "log")
        mode = ["--rendering-driver", "opengl3", "--audio-driver", "Dummy"] if display else ["--headless"]
        command = [GODOT, "--path", project, *mode, "--max-fps", str(fps), *options, "-s", HERE / "driver.gd"]
        with socket.create_server(("127.0.0.1", 0)) as listener, self._log.open("wb") as log:
            ours = {"ARBRIDGE_ENDPOINT": f"tcp://127.0.0.1:{port}", "DRIVER_PORT": str(listener.getsockname()[1])}
            ours |= isolated(self._folder.name) | {"DISPLAY": display or ""} | environment
            self.process = subprocess.Popen(command, env=os.environ | ours, stdout=log, stderr=log)
            listener.settimeout(PATIENCE)
            try:
                link = listener.accept()[0]
            except TimeoutError:
                self.process.kill()
                raise AssertionError(self.log) from None
        with link:
            link.settimeout(3 * PATIENCE)
            self._link = link.makefile("rwb")

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        self._link.close()
        try:
            self.process.wait(PATIENCE if kind is None else 1)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        log = self.log
        self._folder.cleanup()
        if kind is None:
            found = [line for line in complaints(log) if not (self.expected and re.search(self.expected, line))]
            assert not found, log[-4000:]
        else:
            print(log[-4000:])

    @property
    def log(self):
        return self._log.read_text("utf-8", "replace")

    def run(self, body, given=None):
        """Run the body of a method of snippet.gd, whose argument is `given`, and return its result."""
        body = textwrap.indent(textwrap.dedent(body).replace("    ", "\t"), "\t")
        request = {"base": (HERE / "snippet.gd").as_posix(), "body": body, "given": given}
        self._link.write(json.dumps(request).encode() + b"\n")
        self._link.flush()
        answer = self._link.readline()
        assert answer, "Godot has gone"
        assert "SCRIPT ERROR" not in self.log, self.log[self.log.index("SCRIPT ERROR") :][:2000]
        # Godot writes a vertical tab as \v, which JSON does not have.
        text = re.sub(r"\\.", lambda m: "\v" if m[0] == r"\v" else m[0], answer.decode(errors="replace"))
        return json.loads(text, strict=False)

    def get(self, expression):
        return self.run(f"return {expression}")

    def wait(self, condition, seconds=PATIENCE):
        assert self.run(f"return await until(func(): return {condition}, {seconds})"), f"never true: {condition}"

    def move_to(self, server):
        """For a Godot that outlives a test, and so its server and home."""
        code = 'OS.set_environment("ARBRIDGE_HOME", given[0]); ARBridge.connect_to("localhost:%d" % given[1])'
        self.run(code, [server.environment["ARBRIDGE_HOME"], server.port])
        self.show(server)

    def show(self, server):
        """Publish a scripted server's state, and wait until the nodes have seen it."""
        self.wait("ARBridge.connected")
        self.wait(f"ARBridge.sequence == {server.step()}")
        self.run("await frames()")

    def take_events(self):
        return self.run("var taken = events.duplicate(); events.clear(); return taken")

    def screenshot(self):
        """BGR."""
        path = Path(self._folder.name, "shot.png")
        self.run(
            "await RenderingServer.frame_post_draw; tree.root.get_texture().get_image().save_png(given)", str(path)
        )
        return cv2.imread(str(path))
