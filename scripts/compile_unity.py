"""Compile the Unity package and its sample against a Unity of your own, without opening the editor.

    python scripts/compile_unity.py "C:/Program Files/Unity/Hub/Editor/6000.0.61f1" --project MyGame
    python scripts/compile_unity.py MyGame_Data/Managed --csc unity-csc

Each assembly is built as its .asmdef says, under each input setting, and a warning counts as an error. Of the
engine, only the modules that package.json declares are in reach, and those that no project can remove.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1] / "clients" / "unity"
INPUT_SYSTEM = "Unity.InputSystem"
OLD, NEW = "ENABLE_LEGACY_INPUT_MANAGER", "ENABLE_INPUT_SYSTEM"
SETTINGS = {
    "old input, no Input System package": (False, {OLD}),
    "old input": (True, {OLD}),
    "new input": (True, {NEW, "ENABLE_VR"}),
    "both inputs": (True, {OLD, NEW}),
}
"""Whether the Input System package is installed, and what Active Input Handling and the platform define."""
_ALWAYS_THERE = ("core", "sharedinternals", "textrendering", "inputlegacy", "input")


class CompileError(Exception):
    pass


@dataclass(frozen=True)
class Compiler:
    command: Sequence[str]

    def build(
        self, out: Path, sources: Iterable[Path], references: Iterable[Path], defines: Iterable[str] = ()
    ) -> Path:
        options = ["-target:exe" if out.suffix == ".exe" else "-target:library", "-optimize", "-warnaserror"]
        options += ["-nowarn:1701,1702", *(f"-define:{each}" for each in defines)]  # Unity hides those two as well.
        options += [
            f'-out:"{out}"',
            *(f'-reference:"{each}"' for each in references),
            *(f'"{each}"' for each in sources),
        ]
        listing = out.with_suffix(".rsp")  # Windows limits a command line to less than this.
        listing.write_text("\n".join(options), "utf-8-sig")
        done = subprocess.run([*self.command, f"@{listing}"], capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise CompileError(done.stdout + done.stderr)
        return out


class Package:
    """Builds the assemblies into `folder`. One that a setting does not change is built once.

    Without the `editor`'s assemblies, those of the package that are only for the editor are left out.
    """

    def __init__(
        self,
        compiler: Compiler,
        engine: Sequence[Path],
        input_system: Path | None,
        folder: Path,
        editor: Sequence[Path],
    ) -> None:
        self._editor = editor
        self._compiler, self._engine, self._input_system, self._folder = compiler, engine, input_system, folder
        self._definitions = {path.stem: path for path in sorted(PACKAGE.rglob("*.asmdef"))}
        self._built: dict[tuple[str, frozenset[str]], Path] = {}

    def build(self, setting: str, more_defines: Iterable[str] = ()) -> list[Path]:
        has_input_system, defines = SETTINGS[setting]
        built = (self._build(name, has_input_system, {*defines, *more_defines}) for name in self._definitions)
        return [each for each in built if each]

    def _build(self, name: str, has_input_system: bool, defines: set[str]) -> Path | None:
        if name == INPUT_SYSTEM:
            return self._input_system if has_input_system else None
        folder = self._definitions[name].parent
        definition = json.loads(self._definitions[name].read_text("utf-8"))
        own = defines | {each["define"] for each in definition.get("versionDefines", []) if has_input_system}
        if definition.get("includePlatforms") == ["Editor"] and not self._editor:
            return None
        inner = [path.parent for path in self._definitions.values() if folder in path.parent.parents]
        sources = [path for path in sorted(folder.rglob("*.cs")) if not any(map(path.is_relative_to, inner))]
        conditions = re.findall(r"^\s*#(?:el)?if (.*)", "\n".join(path.read_text("utf-8") for path in sources), re.M)
        key = (name, frozenset(own & set(re.findall(r"\w+", " ".join(conditions)))))
        if key not in self._built:
            # Like Unity, pass over a reference to a package that is not installed.
            references = [
                path for each in definition["references"] if (path := self._build(each, has_input_system, defines))
            ]
            references += [] if definition.get("noEngineReferences") else [*self._engine, *self._editor]
            out = Path(tempfile.mkdtemp(dir=self._folder)) / f"{name}.dll"
            self._built[key] = self._compiler.build(out, sources, references, own)
        return self._built[key]


def find(folder: Path, *patterns: str) -> Path:
    for pattern in patterns:
        if found := sorted(
            (path for path in folder.rglob(pattern) if path.is_file()), key=lambda path: len(path.parts)
        ):
            return found[0]
    raise SystemExit(f"there is no {patterns[0]} in {folder}")


def declared_modules(managed: Path) -> list[Path]:
    """A project may have removed any other."""
    declared = json.loads((PACKAGE / "package.json").read_bytes())["dependencies"]
    names = {*_ALWAYS_THERE, *(name.removeprefix("com.unity.modules.") for name in declared)}
    modules = sorted(managed.glob("UnityEngine.*Module.dll"))
    return [path for path in modules if path.stem.removeprefix("UnityEngine.").removesuffix("Module").lower() in names]


def compiler_of(install: Path) -> Compiler:
    """The editor's own Roslyn, held to C# 9 and .NET Standard 2.1."""
    standard = find(install, "NetStandard/ref/2.1.0/netstandard.dll")
    shims = standard.parents[2] / "compat" / "2.1.0" / "shims" / "netfx"
    libraries = [standard, *(shims / f"{name}.dll" for name in ("mscorlib", "System", "System.Core"))]
    dotnet = find(install, "NetCoreRuntime/dotnet", "NetCoreRuntime/dotnet.exe", "dotnet", "dotnet.exe")
    roslyn = find(install, "DotNetSdkRoslyn/csc.dll", "csc.dll")
    options = ["-nologo", "-noconfig", "-nostdlib", "-langversion:9.0", *(f"-reference:{each}" for each in libraries)]
    return Compiler([str(dotnet), "exec", str(roslyn), *options])


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    cli.add_argument("unity", type=Path, help="an editor's folder, or the Managed folder of a game built with Mono")
    cli.add_argument("--project", type=Path, help="a project that has been opened with the Input System installed")
    cli.add_argument("--csc", help="a compiler with its own .NET Standard 2.1 references, in place of the editor's")
    options = cli.parse_args()

    managed = find(options.unity, "Managed/UnityEngine/UnityEngine.CoreModule.dll", "UnityEngine.CoreModule.dll").parent
    editor = sorted(managed.glob("UnityEditor.*Module.dll"))
    input_system = find(options.project, f"Library/ScriptAssemblies/{INPUT_SYSTEM}.dll") if options.project else None
    input_system = input_system or next(managed.glob(f"{INPUT_SYSTEM}.dll"), None)
    compiler = Compiler([options.csc]) if options.csc else compiler_of(options.unity)

    with tempfile.TemporaryDirectory() as folder:
        package = Package(compiler, declared_modules(managed), input_system, Path(folder), editor)
        for setting, (needs_input_system, _) in SETTINGS.items():
            if needs_input_system and not input_system:
                print(f"{setting}: skipped; give --project to find the Input System")
                continue
            try:
                built = package.build(setting, ["UNITY_EDITOR"] if editor else [])
            except (CompileError, OSError) as error:
                raise SystemExit(f"{setting}: failed\n{error}") from None
            print(f"{setting}: compiled {', '.join(path.stem for path in built)}")


if __name__ == "__main__":
    main()
