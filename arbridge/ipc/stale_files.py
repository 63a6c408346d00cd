"""Tells the files of a running server from those that a killed one left behind."""

from __future__ import annotations

import contextlib
import os
import stat
import sys
import time
from collections.abc import Iterable
from pathlib import Path

if sys.platform != "win32":
    import fcntl


def claim(descriptor: int) -> None:
    """Keep `sweep` away from a file for as long as it is open. On Windows, being open is enough."""
    if sys.platform != "win32":
        with contextlib.suppress(OSError):  # where there are no locks, `sweep` cannot take one either
            fcntl.flock(descriptor, fcntl.LOCK_SH)  # shared, since .NET readers take a shared lock too


def sweep(paths: Iterable[Path], *, older_than: float = 0.0) -> None:
    """Remove this user's unclaimed files. `older_than` gives a new file so many seconds in which to be claimed."""
    for path in paths:
        with contextlib.suppress(OSError):
            status = path.lstat()
            if not stat.S_ISREG(status.st_mode) or abs(time.time() - status.st_mtime) < older_than:
                continue
            if sys.platform == "win32":
                path.unlink()
            elif status.st_uid == os.getuid():
                with path.open("rb") as file:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    if os.path.samestat(status, path.lstat()):
                        path.unlink()
