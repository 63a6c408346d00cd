"""What `arbridge doctor --report` writes. Only what is listed here goes in, so no picture or secret can."""

from __future__ import annotations

import os
import platform
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from arbridge import __version__
from arbridge.cli.output import printable
from arbridge.files import OutputKind, replacing

_TITLE = "# arbridge doctor\n"
REPORT = OutputKind("a report by `arbridge doctor`", lambda file: file.read(len(_TITLE)) == _TITLE.encode())
_PACKAGES = ("numpy", "numba", "llvmlite", "pyzmq", "pillow", "psutil", "cv2-enumerate-cameras")
_VARIABLES = ("ARBRIDGE_", "OPENCV_", "NUMBA_")


def write_report(path: Path, sections: Mapping[str, list[str]]) -> None:
    """Write Markdown with the given sections, followed by the machine's."""
    text = _TITLE
    for heading, lines in {**sections, "Machine": list(_machine())}.items():
        text += f"\n## {heading}\n\n" + "".join(f"    {printable(_without_user(line))}\n" for line in lines or ["none"])
    with replacing(path, REPORT, private=False) as draft:
        draft.write_bytes(text.encode())


def _machine() -> Iterator[str]:
    import cv2
    import psutil

    yield f"arbridge {__version__}" + " (bundled)" * hasattr(sys, "frozen")
    yield f"{platform.platform()}, {platform.machine()}"
    yield f"{psutil.cpu_count(logical=False)} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB"
    yield f"Python {platform.python_version()}"
    yield f"OpenCV {cv2.__version__}"
    for package in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):  # a bundle carries no metadata
            yield f"{package} {metadata.version(package)}"
    # Names alone: an endpoint may hold a pairing code, and FFmpeg's options a password.
    yield "Variables set: " + ", ".join(sorted(name for name in os.environ if name.startswith(_VARIABLES)))


def _without_user(line: str) -> str:
    """The home folder bears the user's name."""
    return re.sub(re.escape(os.path.expanduser("~")) + r"(?!\w)", "~", line)  # noqa: PTH111 (it never raises)
