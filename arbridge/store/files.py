"""A file that the user named is written wholly or not at all, and only its owner can read it."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arbridge.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """An empty file to fill, with `path`'s suffix. It takes `path`'s place if, and only if, the block succeeds."""
    target = path.resolve()  # write through a link, as `open` would
    if target.exists() and not target.is_file():
        raise InputError(f"cannot write {path}: it is {'a folder' if target.is_dir() else 'not an ordinary file'}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        folder = tempfile.TemporaryDirectory(prefix=".arbridge-", dir=target.parent)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    with folder:
        draft = Path(folder.name, "draft" + path.suffix)
        draft.touch(0o600)
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(target)
