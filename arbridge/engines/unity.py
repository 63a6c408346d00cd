"""Installs the Unity package as an embedded one, which Unity finds with no change to the project's manifest."""

from __future__ import annotations

import json
from pathlib import Path

from arbridge.engines.files import client_folder, copy_client
from arbridge.errors import InputError


def install(project: Path, *, replace: bool = False) -> tuple[Path, bool]:
    """Returns the package's folder, and whether anything changed."""
    if not any((project / sign).exists() for sign in ("Assets", "ProjectSettings", "Packages/manifest.json")):
        raise InputError(f"{project} is not a Unity project: give the folder that holds Assets and Packages")
    source = client_folder("unity")
    target = project / "Packages" / json.loads((source / "package.json").read_bytes())["name"]
    return target, copy_client(source, target, replace=replace)
