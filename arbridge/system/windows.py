"""The few calls into Windows that the standard library and psutil do not make."""

import ctypes
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import byref, sizeof
from ctypes.wintypes import BOOL, DWORD, HANDLE, LPVOID, LPWSTR, ULONG
from functools import cache
from pathlib import Path

assert sys.platform == "win32"

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_security = ctypes.WinDLL("advapi32", use_last_error=True)

_THIS_PROCESS, _THIS_PROCESS_TOKEN = HANDLE(-1), HANDLE(-4)
_TOKEN_USER, _SDDL_REVISION = 1, 1
_POWER_THROTTLING, _THROTTLING_VERSION = 4, 1
_EXECUTION_SPEED, _IGNORE_TIMER_RESOLUTION = 1, 4
_CTRL_CLOSE = 2
_CLOSING_SECONDS = 4.5
"""Windows ends the process five seconds after its console is closed."""


class _SecurityAttributes(ctypes.Structure):
    _fields_ = (("length", DWORD), ("descriptor", LPVOID), ("inherit_handle", BOOL))


def set_msvcrt_variable(name: str, value: str) -> None:
    """OpenCV's FFmpeg uses the old C runtime, which has an environment of its own. An empty value removes."""
    ctypes.cdll.msvcrt._wputenv(f"{name}={value}")


def make_private_folder(folder: Path) -> None:
    """Python's mode 0o700 admits the owner, who from an elevated terminal is the administrators, not the user."""
    attributes = _SecurityAttributes(sizeof(_SecurityAttributes), _private_descriptor(), False)
    if not _kernel.CreateDirectoryW(str(folder), byref(attributes)):
        error = ctypes.WinError(ctypes.get_last_error())
        error.filename = str(folder)
        if not folder.is_dir():
            raise error


def refuse_throttling() -> None:
    """Leave EcoQoS, and keep a 1 ms timer even while no window of ours is seen."""
    ctypes.WinDLL("winmm").timeBeginPeriod(1)
    for policies in (_EXECUTION_SPEED, _EXECUTION_SPEED | _IGNORE_TIMER_RESOLUTION):  # the second needs Windows 11
        all_off = (ULONG * 3)(_THROTTLING_VERSION, policies, 0)
        _kernel.SetProcessInformation(_THIS_PROCESS, _POWER_THROTTLING, all_off, sizeof(all_off))


@contextmanager
def on_console_close(stop: Callable[[], None]) -> Iterator[None]:
    """The process is ended as soon as the handler returns, so a signal's handler would never get to run."""
    finished = threading.Event()

    @ctypes.WINFUNCTYPE(BOOL, DWORD)
    def handler(event: int) -> bool:
        if event != _CTRL_CLOSE:
            return False
        stop()
        finished.wait(_CLOSING_SECONDS)
        return True

    _kernel.SetConsoleCtrlHandler(handler, True)
    try:
        yield
    finally:
        finished.set()
        _kernel.SetConsoleCtrlHandler(handler, False)


@cache
def _private_descriptor() -> LPVOID:
    """Full access for the system, the administrators and this user, handed down to all that is inside."""
    token_user, length, user, descriptor = (LPVOID * 32)(), DWORD(), LPWSTR(), LPVOID()
    _check(
        _security.GetTokenInformation(_THIS_PROCESS_TOKEN, _TOKEN_USER, token_user, sizeof(token_user), byref(length))
    )
    _check(_security.ConvertSidToStringSidW(LPVOID(token_user[0]), byref(user)))
    text = "D:P" + "".join(f"(A;OICI;FA;;;{who})" for who in ("SY", "BA", user.value))
    _kernel.LocalFree(user)
    _check(
        _security.ConvertStringSecurityDescriptorToSecurityDescriptorW(text, _SDDL_REVISION, byref(descriptor), None)
    )
    return descriptor


def _check(succeeded: int) -> None:
    if not succeeded:
        raise ctypes.WinError(ctypes.get_last_error())
