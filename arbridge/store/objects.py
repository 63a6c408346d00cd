"""The folder of objects that are remembered between runs."""

from __future__ import annotations

import logging
import secrets
from collections.abc import Collection
from dataclasses import replace
from itertools import count
from pathlib import Path

from arbridge.checks import as_name
from arbridge.errors import InputError
from arbridge.home import home, sweep_drafts, write_private
from arbridge.limits import MAX_STORED_OBJECTS
from arbridge.store import archive
from arbridge.store.archive import StoredObject

_log = logging.getLogger(__name__)


def default_name(taken: Collection[str]) -> str:
    """The first of "object 1", "object 2", … that is free."""
    return next(name for number in count(1) if (name := f"object {number}") not in taken)


class ObjectStore:
    """Stored objects by name, oldest first.

    Each has a file with a random name, so an object's name never becomes a path, every change is one atomic write,
    and a file that cannot be read is never written over. Other processes' changes show at the next call.
    A file that is skipped is named, once, in the log.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or home() / "objects"
        self._read: dict[tuple[Path, int, int, int], list[StoredObject]] = {}
        sweep_drafts(self.folder)

    def all(self) -> dict[str, StoredObject]:
        found = [stored for objects in self._files().values() for stored in objects]
        return {stored.name: stored for stored in sorted(found, key=lambda stored: stored.taught)}

    def get(self, name: str) -> StoredObject:
        objects = self.all()
        if name not in objects:
            raise InputError(f"no stored object is named {name!r}")
        return objects[name]

    def save(self, stored: StoredObject) -> None:
        """Store an object, in place of any other of its name."""
        if self._swap(stored.name, stored):
            return
        if len(self.all()) >= MAX_STORED_OBJECTS:
            raise InputError(f"{MAX_STORED_OBJECTS} objects are stored already: see `arbridge objects remove`")
        write_private(self.folder / (secrets.token_hex(8) + archive.SUFFIX), archive.encode([stored]))

    def rename(self, name: str, new_name: str) -> None:
        stored = self.get(name)
        if as_name(new_name) != name and new_name in self.all():
            raise InputError(f"there is already a stored object named {new_name!r}")
        self._swap(name, replace(stored, name=new_name))

    def remove(self, name: str) -> None:
        self.get(name)
        self._swap(name, None)

    def _swap(self, name: str, new: StoredObject | None) -> bool:
        """Put `new` where `name` is stored, and say whether it was. Files copied in by hand may repeat a name."""
        holders = {path: held for path, held in self._files().items() if any(one.name == name for one in held)}
        for path, held in holders.items():
            kept = [one for one in held if one.name != name] + ([new] if new else [])
            new = None
            if kept:
                write_private(path, archive.encode(kept))
            else:
                path.unlink(missing_ok=True)
        return bool(holders)

    def _files(self) -> dict[Path, list[StoredObject]]:
        read = {}
        for path in sorted(self.folder.glob("[!.]*" + archive.SUFFIX)):
            try:
                status = path.stat()
            except OSError:  # removed since it was listed
                continue
            version = path, status.st_ino, status.st_mtime_ns, status.st_size
            read[version] = self._read[version] if version in self._read else self._load(path)
        self._read = read
        return {version[0]: objects for version, objects in read.items()}

    def _load(self, path: Path) -> list[StoredObject]:
        try:
            return archive.read(path)
        except InputError as error:
            _log.warning("Skipped: %s", error)
        except OSError as error:
            _log.warning("Skipped: %s: %s", path, error.strerror)
        return []
