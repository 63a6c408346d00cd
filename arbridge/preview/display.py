"""Whether a window can be opened, and whether it still is."""

import os
import re
import signal
import sys

import cv2

_PATIENCE_SECONDS = 10


def why_no_window() -> str | None:
    """None if OpenCV can show a window, or else the reason. Call it before any thread is started."""
    if re.search(r"GUI:\s*NONE", cv2.getBuildInformation()):
        return "this OpenCV is headless (pip uninstall opencv-python-headless, then reinstall opencv-python)"
    if sys.platform in ("win32", "darwin"):
        return None
    display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if not display:
        return "there is no display (DISPLAY is not set)"
    os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")  # the wheel's Qt grumbles about fonts
    return None if _a_window_opens() else f"no window can be opened on the display {display}"


def is_visible(title: str) -> bool:
    """False once the person has closed the window, and always on back ends that cannot tell."""
    try:
        return cv2.getWindowProperty(title, cv2.WND_PROP_VISIBLE) > 0
    except cv2.error:
        return False


def _a_window_opens() -> bool:
    """Qt aborts the process when it cannot reach the display or load its plug-in, so a child tries first."""
    if sys.platform == "win32":
        return True
    import resource

    child = os.fork()
    if child:
        return os.waitpid(child, 0)[1] == 0
    try:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(_PATIENCE_SECONDS)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        cv2.namedWindow("starting")
        os._exit(0)
    finally:
        os._exit(1)
