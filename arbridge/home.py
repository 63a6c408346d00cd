"""Where arbridge keeps things, and how it writes them: privately and all at once."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path


def home() -> Path:
    """``ARBRIDGE_HOME``, or ``~/.arbridge`` on every OS. It may not exist yet."""
    return Path(os.environ.get("ARBRIDGE_HOME") or Path.home() / ".arbridge")


def private_folder(folder: Path) -> Path:
    """Create `folder` and its missing parents, each for its owner alone, and return it."""
    if not folder.parent.exists() and folder.parent != folder:
        private_folder(folder.parent)
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def write_private(path: Path, data: bytes) -> None:
    """Replace `path` with a file that only its owner can read. A kill leaves the old content or the new."""
    descriptor, draft = tempfile.mkstemp(dir=private_folder(path.parent), prefix=".", suffix=".tmp")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
