"""Where arbridge keeps things, and how it writes them: privately and all at once."""

from __future__ import annotations

import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from arbridge.system import make_private_folder

_DRAFT_PREFIX, _DRAFT_SUFFIX = ".arbridge-", ".tmp"
_ABANDONED_SECONDS = 60


def home() -> Path:
    """``ARBRIDGE_HOME``, or ``~/.arbridge`` on every OS. It may not exist yet."""
    return Path(os.environ.get("ARBRIDGE_HOME") or Path.home() / ".arbridge")


def private_folder(folder: Path) -> Path:
    """Create `folder` and its missing parents, each for its owner alone, and return it."""
    if not folder.parent.exists() and folder.parent != folder:
        private_folder(folder.parent)
    make_private_folder(folder)
    return folder


def write_private(path: Path, data: bytes) -> None:
    """Replace `path` with a file that only its owner can read. A kill leaves the old content or the new."""
    sweep_drafts(path.parent)
    descriptor, draft = tempfile.mkstemp(dir=private_folder(path.parent), prefix=_DRAFT_PREFIX, suffix=_DRAFT_SUFFIX)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def sweep_drafts(folder: Path) -> None:
    """Remove what kills during `write_private` have left, which may hold camera pictures."""
    for draft in folder.glob(f"{_DRAFT_PREFIX}*{_DRAFT_SUFFIX}"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()
