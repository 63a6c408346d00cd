"""One calibration for each camera, by the camera's name."""

from __future__ import annotations

import hashlib
import json
import logging
from pathlib import Path

from arbridge.home import home, write_private
from arbridge.lens import Calibration

VERSION = 1
_MAX_BYTES = 64 * 1024

_log = logging.getLogger(__name__)


def save_calibration(camera: str, calibration: Calibration) -> Path:
    """Store `calibration` in place of the camera's last one, and return its file."""
    content = {"version": VERSION, "camera": camera, "calibration": calibration.to_dict()}
    write_private(_path(camera), json.dumps(content, indent=1).encode())
    return _path(camera)


def load_calibration(camera: str) -> Calibration | None:
    """None if the camera has none. A file that cannot be used is named in the log, and left alone."""
    path = _path(camera)
    try:
        with path.open("rb") as file:
            content = json.loads(file.read(_MAX_BYTES))
        if content["version"] == VERSION:
            return Calibration.from_dict(content["calibration"])
        problem = f"has format {content['version']!r:.20} and this arbridge reads {VERSION}"
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        problem = f"cannot be read ({error.strerror})"
    except (ValueError, LookupError, TypeError, RecursionError):
        problem = "is damaged"
    _log.warning("Skipped: %s, the calibration of %s, %s.", path, camera, problem)
    return None


def _path(camera: str) -> Path:
    digest = hashlib.sha256(camera.encode(errors="backslashreplace")).hexdigest()
    return home() / "calibrations" / f"{digest[:16]}.json"
