"""The package, running on Mono against the stand-in engine, with its C# objects in reach of Python.

with Player(build(folder), environment) as unity:
    bridge = unity.add("ARBridge")
    unity.until(lambda: bridge.Sequence)
    x, y, z = bridge.Find("ball").Position      # a struct comes as the list of its fields, an enum as its name
"""

import base64
import os
import shutil
import subprocess
import time
from pathlib import Path

import msgpack
import numpy as np

from scripts.compile_unity import INPUT_SYSTEM, PACKAGE, Compiler, Package

HERE = Path(__file__).parent
PATIENCE = 60


def has_mono():
    return bool(shutil.which("unity-csc") and shutil.which("unity-mono"))


def build_package(folder):
    """The package's builder, with the stand-in compiled into `folder`."""
    compiler, sources = Compiler(["unity-csc"]), HERE / "standin"
    apart = {INPUT_SYSTEM: sources / "InputSystem.cs", "UnityEditor": sources / "Editor.cs"}
    engine = compiler.build(folder / "UnityEngine.dll", set(sources.glob("*.cs")) - set(apart.values()), [])
    inputs, editor = (compiler.build(folder / f"{name}.dll", [source], [engine]) for name, source in apart.items())
    return Package(compiler, [engine], inputs, folder, [editor])


def build(folder, package=None):
    for assembly in (package or build_package(folder)).build("new input"):
        shutil.copy(assembly, folder)
    sources = sorted((HERE / "probe").glob("*.cs"))
    return Compiler(["unity-csc"]).build(folder / "Arbridge.Tests.exe", sources, sorted(folder.glob("*.dll")))


class CSharpError(Exception):
    pass


class Handle:
    """A C# object or type."""

    def __init__(self, player, number):
        vars(self).update(_player=player, _number=number)

    def __getattr__(self, name):
        value = self._player.ask("get", self, name)
        return (lambda *arguments: self._player.ask("call", self, name, *arguments)) if value == "(method)" else value

    def __setattr__(self, name, value):
        self._player.ask("set", self, name, value)

    def __call__(self, *arguments):
        return self._player.ask("new", self, "", *arguments)

    def __eq__(self, other):
        return isinstance(other, Handle) and self._number == other._number


class Player:
    """`player.Name` is the C# type of that name. Frames pass only in `frames`, `until` and `Bench`'s loops."""

    def __init__(self, program, environment=None, culture="en-US"):
        command = ["unity-mono", str(program), str(PACKAGE), culture]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment or os.environ)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def __getattr__(self, name):
        if not name[0].isupper():
            raise AttributeError(name)
        vars(self)[name] = self.ask("type", None, name)
        return vars(self)[name]

    def ask(self, verb, target, name, *arguments):
        request = msgpack.packb([verb, target, name, arguments], default=lambda handle: {"$": handle._number})
        self.process.stdin.write(base64.b64encode(request) + b"\n")
        self.process.stdin.flush()
        line = self.process.stdout.readline()
        assert line, "Mono has ended"
        answer = msgpack.unpackb(base64.b64decode(line), object_hook=self._revive)
        if answer["type"] == "error":
            raise CSharpError(answer["value"])
        return answer["value"]

    def add(self, component, to=None, **fields):
        """A component, on a new GameObject unless `to` is another component. It is enabled once its fields are set."""
        added = (to.gameObject if to else self.GameObject(component)).AddComponent(getattr(self, component), False)
        for name, value in (fields | {"enabled": fields.get("enabled", True)}).items():
            setattr(added, name, value)
        return added

    def frames(self, count=1):
        for _ in range(count):
            self.Engine.Frame(0.01)

    def until(self, condition, patience=PATIENCE):
        """Plays until `condition` is true, and returns what it gave."""
        deadline = time.monotonic() + patience
        while not (result := condition()):
            assert time.monotonic() < deadline, f"it never happened; {self.Engine.Warnings} {self.Engine.Errors}"
            self.Bench.Play(0.005)
        return result

    def reply(self, task):
        self.until(lambda: task.IsCompleted)
        return task.Result

    def shoot(self, camera, *wall_depth):
        pixels = np.frombuffer(self.Rasteriser.Shoot(camera, *wall_depth), np.uint8)
        return pixels.reshape(self.Screen.height, self.Screen.width, 3)

    def _revive(self, value):
        if "bytes" in value:
            return base64.b64decode(value["bytes"])
        return Handle(self, value["$"]) if "$" in value else value
