"""What differs by system. Windows' own calls run there and under Wine; macOS's run against stand-ins."""

import ctypes
import os
import subprocess
import sys
import threading
from types import SimpleNamespace
from unittest.mock import Mock

import psutil
import pytest

from arbridge import system
from arbridge.system import macos

windows_only = pytest.mark.skipif(sys.platform != "win32", reason="calls Windows")


@pytest.fixture
def frameworks(monkeypatch):
    mocks = SimpleNamespace(AppKit=Mock(), Foundation=Mock())
    for name, mock in vars(mocks).items():
        monkeypatch.setitem(sys.modules, name, mock)
    monkeypatch.setattr(system, "sys", SimpleNamespace(platform="darwin"))
    yield mocks
    macos.refuse_app_nap.cache_clear()


@windows_only
def test_media_foundation_is_set_up_before_opencv_loads():
    script = "import os, sys, arbridge; print(os.environ[sys.argv[1]], 'cv2' in sys.modules)"
    name = "OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS"
    environment = {key: value for key, value in os.environ.items() if key != name}
    assert subprocess.check_output([sys.executable, "-c", script, name], env=environment).split() == [b"0", b"False"]


@windows_only
def test_a_private_folder_names_the_user_and_not_its_owner(tmp_path):
    from arbridge.system import windows

    text = ctypes.c_wchar_p()
    to_text = ctypes.windll.advapi32.ConvertSecurityDescriptorToStringSecurityDescriptorW
    assert to_text(windows._private_descriptor(), 1, 4, ctypes.byref(text), None)
    admitted = [entry.rpartition(";")[2] for entry in text.value.split(")")[:-1]]
    assert admitted[:2] == ["SY", "BA"]
    assert len(admitted) == 3 and admitted[2].startswith(("S-1-5-21-", "S-1-12-", "LA"))


def test_a_private_folder_may_exist_already_but_not_as_a_file(tmp_path):
    for _ in range(2):
        system.make_private_folder(tmp_path / "José 测试")
    (file := tmp_path / "José 测试" / "file").touch()
    with pytest.raises(FileExistsError) as caught:
        system.make_private_folder(file)
    assert caught.value.filename == str(file)


@windows_only
def test_closing_the_console_waits_for_the_clean_up(monkeypatch):
    from arbridge.system import windows

    monkeypatch.setattr(windows, "_kernel", kernel := Mock())
    asked = threading.Event()
    with system.on_console_close(asked.set):
        handler = kernel.SetConsoleCtrlHandler.call_args[0][0]
        assert not handler(0) and not asked.is_set()  # Ctrl-C is left to Python
        (closing := threading.Thread(target=handler, args=[2])).start()
        assert asked.wait(30)
        closing.join(0.1)
        assert closing.is_alive()
    closing.join()


def test_a_game_is_alive_until_it_ends_and_windows_is_never_asked_its_status(monkeypatch):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as child:
        game = psutil.Process(child.pid)
        if sys.platform == "win32":
            monkeypatch.setattr(psutil.Process, "status", None)
        assert system.is_alive(game)
        child.kill()
    assert not system.is_alive(game)


def test_windows_without_its_media_libraries_gets_advice():
    error = ImportError("DLL load failed while importing cv2: The specified module could not be found.")
    assert "Media Feature Pack" in system.explain_import_error(error)
    assert system.explain_import_error(ImportError("No module named 'x'")) is None


def test_macos_is_asked_once_not_to_nap(frameworks):
    foundation = frameworks.Foundation
    foundation.NSActivityUserInitiatedAllowingIdleSystemSleep, foundation.NSActivityLatencyCritical = 1, 2
    system.run_at_full_speed()
    system.run_at_full_speed()
    foundation.NSProcessInfo.processInfo().beginActivityWithOptions_reason_.assert_called_once()


def test_an_idle_main_thread_on_macos_runs_its_run_loop(frameworks, monkeypatch):
    monkeypatch.setattr(system, "_IDLE_SECONDS", 0)
    ran = threading.Event()
    frameworks.Foundation.NSRunLoop.currentRunLoop().runUntilDate_ = lambda _: ran.set()
    system.idle_until(ran)
    assert ran.is_set()


@pytest.mark.parametrize("in_dock", [False, True])
def test_a_minimised_window_on_macos_is_still_open(frameworks, monkeypatch, in_dock):
    from arbridge.preview.display import is_visible

    monkeypatch.setattr("cv2.getWindowProperty", lambda *_: 0.0)
    program = frameworks.AppKit.NSApplication.sharedApplication()
    program.isHidden = lambda: False
    program.windows = lambda: [SimpleNamespace(title=lambda: "arbridge", isMiniaturized=lambda: in_dock)]
    assert is_visible("arbridge") == in_dock
