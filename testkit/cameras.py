"""Stand-ins for cameras, behaving as OpenCV's source and documentation say that each back end does."""

import sys
import threading
import time
from types import SimpleNamespace
from unittest.mock import Mock

import cv2
import numpy as np

from arbridge.sources import devices

APIS = {"linux": [cv2.CAP_V4L2], "win32": [cv2.CAP_MSMF, cv2.CAP_DSHOW], "darwin": [cv2.CAP_AVFOUNDATION]}
MJPG, YUYV = (cv2.VideoWriter.fourcc(*code) for code in ("MJPG", "YUYV"))
SIZES = [(640, 480), (1280, 720)]
_RGB32 = 22
"""What Media Foundation gives as its format: that of the converted picture, and no four-character code."""
_DEFAULT_EXPOSURE_MS = 31.25
_UNCOMPRESSED_RATE = 10.0


class FakeCamera:
    """The hardware. Its settings outlive a capture, as real ones do."""

    def __init__(self, name="Webcam C920", index=0, *, path=None, apis=None, pace=200.0, level=120, mjpg=True):
        self.name, self.index, self.path, self.apis = name, index, path or f"usb-{index}", apis
        self.pace, self.level, self.mjpg = pace, level, mjpg
        """The frames a second that it really makes, and their brightness."""
        self.size, self.rate, self.format, self.buffers = SIZES[0], 30.0, YUYV, 4
        self.automatic, self.exposure_ms = True, _DEFAULT_EXPOSURE_MS
        self.shuttered = False
        """Behind a privacy shutter many cameras send one drawn picture, at their usual pace."""
        self.fault = None
        """None, or how reads go wrong once it is unplugged: "fails", "blocks" or "repeats"."""
        self.refused_apis = set()
        self.sets, self.opened_on, self.captures = [], [], 0

    @property
    def throttled(self):
        """Whether USB 2 holds it back."""
        return not self.mjpg and self.size != SIZES[0]


class FakeMac:
    """The parts of PyObjC's AVFoundation that arbridge uses. The user answers the prompt after a few looks."""

    UNASKED, DENIED, ALLOWED = 0, 2, 3

    def __init__(self):
        self.status, self.answer, self.preferred = self.ALLOWED, self.ALLOWED, None
        self._looks_left = None
        self.AVCaptureDevice, self.AVMediaTypeVideo, self.AVAuthorizationStatusNotDetermined = self, "vide", 0

    def authorizationStatusForMediaType_(self, _):
        if self._looks_left is not None:
            self._looks_left -= 1
            self.status = self.answer if self._looks_left < 0 else self.status
        return self.status

    def requestAccessForMediaType_completionHandler_(self, *_):
        self._looks_left = 3

    def systemPreferredCamera(self):
        return self.preferred and SimpleNamespace(uniqueID=lambda: self.preferred.path)


class Rig:
    """A machine of some platform with some cameras plugged in."""

    def __init__(self, monkeypatch, platform="linux", *cameras):
        self.platform, self.cameras, self.unblock = platform, list(cameras), threading.Event()
        self.mac = FakeMac()
        monkeypatch.setitem(sys.modules, "AVFoundation", self.mac)
        monkeypatch.setitem(sys.modules, "Foundation", Mock())
        monkeypatch.setattr(devices, "PLATFORM", platform)
        monkeypatch.setattr(devices, "enumerate_cameras", self._enumerate)
        monkeypatch.setattr(cv2, "VideoCapture", self._open)

    def unplug(self, camera, fault):
        self.cameras.remove(camera)
        camera.fault = fault

    def _visible(self, api):
        assert api in APIS[self.platform]
        return [camera for camera in self.cameras if api in (camera.apis or [api])]

    def _enumerate(self, api):
        return [SimpleNamespace(index=found.index, name=found.name, path=found.path) for found in self._visible(api)]

    def _open(self, index, api):
        if self.mac.status != self.mac.ALLOWED:  # OpenCV shows the prompt, and fails without waiting for the answer
            return FakeCapture(None, api, self.unblock)
        usable = (camera for camera in self._visible(api) if camera.index == index and api not in camera.refused_apis)
        self.capture = FakeCapture(next(usable, None), api, self.unblock)
        return self.capture


class FakeCapture:
    def __init__(self, camera, api, unblock):
        self.camera, self.api, self.unblock = camera, api, unblock
        self.width, self.number, self.began = None, -1, time.perf_counter()
        self.asked_rate, self.taken = 0.0, self.began
        if camera:
            camera.opened_on.append(threading.current_thread())
            camera.captures += 1

    def isOpened(self):
        return self.camera is not None

    def release(self):
        if self.camera:
            self.camera.captures -= 1
        self.camera = None

    def grab(self):
        """The oldest frame that is still in the driver's queue. DirectShow only looks whether the camera is there."""
        camera = self.camera
        if camera.fault == "blocks":
            self.unblock.wait()
        if camera.fault:
            return camera.fault == "repeats"
        if self.api != cv2.CAP_DSHOW:
            self._wait_for(max(self.number + 1, self._newest(time.perf_counter()) - camera.buffers + 1))
        return True

    def retrieve(self):
        if self.api == cv2.CAP_DSHOW and not self.camera.fault:  # it keeps the first frame after the last one taken
            self._wait_for(max(self.number, self._newest(self.taken)) + 1)
            self.taken = time.perf_counter()
        pixels = np.full((*self.camera.size[::-1], 3), self.camera.level, np.uint8)
        if not self.camera.shuttered:
            pixels[1, 0] = self.number % 256, self.number // 256, self.camera.index
        return True, pixels

    def read(self):
        return self.retrieve() if self.grab() else (False, None)

    def moment_of(self, number):
        return self.began + number / self._pace

    @property
    def _pace(self):
        return _UNCOMPRESSED_RATE if self.camera.throttled else self.camera.pace

    def _newest(self, moment):
        return int((moment - self.began) * self._pace)

    def _wait_for(self, number):
        self.number = number
        while (early := self.moment_of(number) - time.perf_counter()) > 0:
            time.sleep(early)

    def get(self, key):
        camera, linux = self.camera, self.api == cv2.CAP_V4L2
        values = {
            cv2.CAP_PROP_FRAME_WIDTH: camera.size[0],
            cv2.CAP_PROP_FRAME_HEIGHT: camera.size[1],
            cv2.CAP_PROP_FPS: camera.rate,
        }
        if self.api != cv2.CAP_AVFOUNDATION:
            values[cv2.CAP_PROP_FOURCC] = camera.format
            values[cv2.CAP_PROP_EXPOSURE] = camera.exposure_ms * 10 if linux else np.log2(camera.exposure_ms / 1000)
        if self.api == cv2.CAP_MSMF:
            values[cv2.CAP_PROP_FOURCC] = _RGB32
            values[cv2.CAP_PROP_EXPOSURE] = np.log2(_DEFAULT_EXPOSURE_MS / 1000)
        if self.api == cv2.CAP_DSHOW:
            values[cv2.CAP_PROP_FPS] = self.asked_rate
        if linux:  # the others answer 0 or −1 whatever the exposure's mode is
            values[cv2.CAP_PROP_AUTO_EXPOSURE] = 3 if camera.automatic else 1
            values[cv2.CAP_PROP_BUFFERSIZE] = camera.buffers
            values[cv2.CAP_PROP_POS_MSEC] = self.moment_of(self.number) * 1000
        return float(values.get(key, -1 if self.api == cv2.CAP_DSHOW else 0))

    def set(self, key, value):
        camera, linux = self.camera, self.api == cv2.CAP_V4L2
        camera.sets.append(key)
        if key == cv2.CAP_PROP_FRAME_WIDTH:
            self.width = value
        elif key == cv2.CAP_PROP_FRAME_HEIGHT and self.width:
            camera.size = min(SIZES, key=lambda size: abs(size[0] - self.width) + abs(size[1] - value))
            self._restart()
        elif key == cv2.CAP_PROP_FPS:
            camera.rate, self.asked_rate = min(value, 60.0), value
            self._restart()
        elif self.api == cv2.CAP_AVFOUNDATION:
            return False
        elif key == cv2.CAP_PROP_FOURCC and camera.mjpg and self.api != cv2.CAP_MSMF:
            camera.format = value
            if linux:
                camera.size = SIZES[0]
        elif key == cv2.CAP_PROP_BUFFERSIZE and linux:
            camera.buffers = int(value)
        elif key == cv2.CAP_PROP_AUTO_EXPOSURE and (not linux or value in (1, 3)):
            camera.automatic = value == 3 if linux else value != 0
            if self.api == cv2.CAP_MSMF and not camera.automatic:
                camera.exposure_ms = 1000.0
        elif key == cv2.CAP_PROP_EXPOSURE and not (linux and camera.automatic):
            camera.automatic, camera.exposure_ms = False, value / 10 if linux else 1000 * 2**value
        else:
            return False
        return True

    def _restart(self):
        if self.api in APIS["win32"]:
            self.camera.format = YUYV
        if self.camera.throttled:
            self.camera.rate = _UNCOMPRESSED_RATE
        self.number, self.began = -1, time.perf_counter()
        self.taken = self.began
