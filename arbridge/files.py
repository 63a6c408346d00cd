"""A file that the user named is written wholly or not at all."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from arbridge.errors import InputError


@contextmanager
def draft_folder(parent: Path, destination: Path) -> Iterator[Path]:
    """A private folder in `parent` that goes with the block, as do any parents made for it and left empty."""
    missing = [folder for folder in (parent, *parent.parents) if not os.path.lexists(folder)]
    try:
        try:
            parent.mkdir(parents=True, exist_ok=True)
            drafts = tempfile.TemporaryDirectory(prefix=".arbridge-", dir=parent)
        except OSError as error:
            cause = f"{error.filename} is not a folder" if isinstance(error, FileExistsError) else error.strerror
            raise InputError(f"cannot write {destination}: {cause}") from None
        with drafts:
            yield Path(drafts.name)
    finally:
        for folder in missing:
            with suppress(OSError):
                folder.rmdir()


@contextmanager
def replacing(path: Path, *, private: bool = True) -> Iterator[Path]:
    """An empty file to fill, with `path`'s suffix. It takes `path`'s place if, and only if, the block succeeds.

    Only its owner can read a `private` file. Any other keeps the permissions that `path` had, or gets the usual ones.
    """
    target = Path(os.path.realpath(path))  # write through a link, as `open` would
    if target.exists() and not target.is_file():
        raise InputError(f"cannot write {path}: it is {'a folder' if target.is_dir() else 'not an ordinary file'}")
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(f"cannot write {path}: it is read-only")
    with draft_folder(target.parent, path) as drafts:
        draft = drafts / f"draft{path.suffix}"
        draft.touch()
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        if private:
            draft.chmod(0o600)
        elif target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
