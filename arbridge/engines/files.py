"""Copies a client's folder into a project, and later updates it without losing what the user has changed."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path

from arbridge.errors import InputError
from arbridge.files import replacing

RECEIPT = ".arbridge-install.json"
"""The digest of each file as it was installed. Both engines ignore a name that starts with a dot."""
_RECEIPT_VERSION = 1


def client_folder(engine: str) -> Path:
    """A wheel has the clients inside the package, and a checkout has them beside it."""
    package = Path(__file__).resolve().parents[1]
    for folder in (package / "clients" / engine, package.parent / "clients" / engine):
        if folder.is_dir():
            return folder
    raise InputError(f"this copy of arbridge comes without the {engine} client: install arbridge with pip")


def copy_client(source: Path, target: Path, *, replace: bool) -> bool:
    """Make `target` hold `source`'s files, and say whether that changed any. Files that the user added stay."""
    wanted, present, installed = _digests(source), _digests(target), _read_receipt(target)
    writes = [name for name in wanted if present.get(name) != wanted[name]]
    edited = [name for name in writes if name in present and present[name] != installed.get(name)]
    if edited and not replace:
        raise InputError(f"{target / edited[0]} has been changed or is of another version: add --replace to lose it")
    obsolete = [name for name in present if name not in wanted and present[name] == installed.get(name)]
    for name in writes:
        write_file(target / name, (source / name).read_bytes())
    for name in obsolete:
        (target / name).unlink()
    if installed != wanted:
        write_file(target / RECEIPT, json.dumps({"version": _RECEIPT_VERSION, "files": wanted}, indent=1).encode())
    return bool(writes or obsolete)


def write_file(path: Path, data: bytes) -> None:
    with replacing(path, private=False) as draft:
        draft.write_bytes(data)


def _digests(folder: Path) -> dict[str, str]:
    """Line ends do not count, since Git changes them on Windows."""
    return {
        path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
        for path in sorted(folder.rglob("*"))
        if path.is_file() and path.name != RECEIPT
    }


def _read_receipt(folder: Path) -> dict[str, str]:
    """Without a usable receipt, every file that differs counts as the user's."""
    try:
        receipt = json.loads((folder / RECEIPT).read_bytes())
        return dict(receipt["files"]) if receipt["version"] == _RECEIPT_VERSION else {}
    except (FileNotFoundError, NotADirectoryError, ValueError, LookupError, TypeError, RecursionError):
        return {}
