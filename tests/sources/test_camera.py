import threading
import time
from itertools import islice

import cv2
import pytest

from arbridge.errors import InputError
from arbridge.sources import CameraMode, open_source
from arbridge.sources.devices import list_cameras
from arbridge.state import SourceStatus
from testkit.cameras import FakeCamera
from testkit.videos import rising, wait_for

SMALL = CameraMode(size=(640, 480))
SETTABLE = [("linux", None), ("win32", None), ("win32", [cv2.CAP_DSHOW])]


@pytest.mark.parametrize(
    ("platform", "apis", "details"),
    [
        ("linux", None, "MJPG, V4L2"),
        ("win32", None, "Media Foundation"),
        ("win32", [cv2.CAP_DSHOW], "MJPG, DirectShow"),
        ("darwin", None, "AVFoundation"),
    ],
)
def test_each_back_end_ends_up_in_the_quickest_mode(plug_in, platform, apis, details):
    camera = FakeCamera(apis=apis)
    plug_in(platform, camera)
    with open_source(camera=0) as source:
        rate = source.rate if apis else 60  # DirectShow's is measured
        assert source.summary == f"Webcam C920: 1280×720 at {rate:.4g} fps, {details}"
        assert source.mirror
        assert next(source.frames()).pixels.shape == (720, 1280, 3)
    assert (cv2.CAP_PROP_BUFFERSIZE in camera.sets) == (platform == "linux")
    assert (cv2.CAP_PROP_FOURCC in camera.sets) == ("MJPG" in details)
    assert camera.automatic
    assert camera.captures == 0


def test_what_is_already_right_is_not_set(plug_in):
    camera = FakeCamera()
    camera.rate = 29.97
    plug_in("win32", camera)
    open_source(camera=0, mode=CameraMode((640, 480), 30)).close()
    assert camera.sets == []


def test_the_real_mode_is_reported(plug_in):
    plug_in("linux", FakeCamera())
    with open_source(camera=0, mode=CameraMode((1920, 1080), 120)) as source:
        assert (source.size, source.rate) == ((1280, 720), 60)


@pytest.mark.parametrize(("platform", "apis"), SETTABLE)
def test_a_camera_without_compression_is_made_smaller_rather_than_slow(plug_in, platform, apis):
    plug_in(platform, FakeCamera(apis=apis, mjpg=False))
    with open_source(camera=0) as source:
        assert source.size == (640, 480)
    with open_source(camera=0, mode=CameraMode(size=(1280, 720))) as source:
        assert source.size == (1280, 720)
        assert source.rate < 20


def test_dim_light_does_not_make_a_directshow_camera_smaller(plug_in):
    plug_in("win32", FakeCamera(apis=[cv2.CAP_DSHOW], pace=15))
    with open_source(camera=0) as source:
        assert source.size == (1280, 720)


@pytest.mark.parametrize(("platform", "apis"), SETTABLE)
def test_a_frame_is_not_stamped_before_it_was_taken(plug_in, platform, apis):
    rig = plug_in(platform, FakeCamera(apis=apis, pace=30))
    with open_source(camera=0, mode=SMALL) as source:
        for frame in islice(source.frames(), 4):
            assert frame.captured >= rig.capture.moment_of(int(frame.pixels[1, 0, 0])) - 1e-6


def test_a_camera_slower_than_it_claims_is_reported(plug_in, caplog, monkeypatch):
    monkeypatch.setattr("arbridge.sources.camera._TIMED_FRAMES", (1, 5))
    plug_in("linux", FakeCamera(pace=15))
    with open_source(camera=0, mode=SMALL) as source:
        next(source.frames(5))
    assert "fps, not 60" in caplog.text


@pytest.mark.parametrize(("platform", "apis"), SETTABLE)
@pytest.mark.parametrize("reading", [False, True])
def test_exposure_is_held_and_then_put_back_on_ctrl_c(plug_in, platform, apis, reading):
    camera = FakeCamera(apis=apis)
    plug_in(platform, camera)
    with pytest.raises(KeyboardInterrupt), open_source(camera=0, mode=CameraMode(exposure=8)) as source:
        assert not camera.automatic
        assert camera.exposure_ms == source.exposure == pytest.approx(8, rel=0.03)
        if reading:
            assert source.feed().read(timeout=30)
        raise KeyboardInterrupt
    wait_for(lambda: camera.captures == 0)
    assert (camera.automatic, camera.exposure_ms) == (True, pytest.approx(31.25))


def test_an_exposure_that_was_manual_stays_manual(plug_in):
    camera = FakeCamera()
    camera.automatic, camera.exposure_ms = False, 20
    plug_in("linux", camera)
    open_source(camera=0, mode=CameraMode(exposure=8)).close()
    assert (camera.automatic, camera.exposure_ms) == (False, 20)


def test_exposure_is_put_back_when_no_picture_comes(plug_in):
    camera = FakeCamera()
    camera.fault = "fails"
    plug_in("linux", camera)
    with pytest.raises(InputError, match="close other programs"):
        open_source(camera=0, mode=CameraMode(exposure=8))
    assert (camera.automatic, camera.captures) == (True, 0)


def test_macos_opens_on_the_main_thread_and_says_that_exposure_is_fixed(plug_in, caplog):
    camera = FakeCamera()
    plug_in("darwin", camera)
    with open_source(camera=0, mode=CameraMode(exposure=8)) as source, source.feed() as feed:
        assert feed.read(timeout=30)
    assert camera.opened_on == [threading.main_thread()]
    assert "does not let its exposure be set" in caplog.text


def test_the_first_start_on_macos_waits_for_permission(plug_in, caplog):
    mac = plug_in("darwin", FakeCamera()).mac
    mac.status = mac.UNASKED
    open_source(camera=0).close()
    assert "Waiting for permission" in caplog.text


def test_a_refusal_on_macos_names_the_privacy_setting(plug_in):
    mac = plug_in("darwin", FakeCamera()).mac
    mac.status, mac.answer = mac.UNASKED, mac.DENIED
    with pytest.raises(InputError, match="Privacy & Security > Camera"):
        open_source(camera=0)


def test_camera_0_on_macos_is_the_one_that_the_system_prefers(plug_in):
    rig = plug_in("darwin", FakeCamera("OBS Virtual Camera", 0), FakeCamera("iPhone", 1), FakeCamera("FaceTime", 2))
    rig.mac.preferred = rig.cameras[2]
    assert [(each.number, each.name[:3]) for each in list_cameras()] == [(0, "Fac"), (1, "OBS"), (2, "iPh")]
    with open_source(camera=0, mode=SMALL) as source:
        assert next(source.frames()).pixels[1, 0, 2] == 2


def test_a_closed_shutter_is_named_and_waited_for_without_reopening_again_and_again(plug_in, impatient):
    camera = FakeCamera()
    camera.shuttered = True
    plug_in("win32", camera)
    with open_source(camera=0, mode=SMALL) as source, source.feed() as feed:
        wait_for(lambda: "privacy shutter" in feed.problem and len(camera.opened_on) > 1)
        opened = len(camera.opened_on)
        time.sleep(1.5)
        assert len(camera.opened_on) == opened
        camera.shuttered = False
        wait_for(lambda: feed.status == SourceStatus.OK)


def test_windows_lists_each_camera_once_and_falls_back_to_directshow(plug_in):
    camera = FakeCamera()
    camera.refused_apis = {cv2.CAP_MSMF}
    plug_in("win32", camera, FakeCamera(index=1), FakeCamera("OBS Virtual Camera", 2, apis=[cv2.CAP_DSHOW]))
    assert [(device.number, len(device.routes)) for device in list_cameras()] == [(0, 2), (1, 2), (2, 1)]
    with open_source(camera=0) as source:
        assert source.backend.name == "DirectShow"


def test_a_camera_is_chosen_by_number_or_name(plug_in):
    plug_in("linux", FakeCamera("Cam Link", 0), FakeCamera("Webcam C920", 2), FakeCamera("Cam", 4))
    for wanted, name in {"2": "Webcam C920", "c920": "Webcam C920", "920": "Webcam C920", "cam": "Cam"}.items():
        with open_source(camera=wanted, mode=SMALL) as source:
            assert source.name == name
    for wanted, cause in {
        "am": "several",
        "Kinect": r"no camera named.*2 \(Webcam",
        1: "no camera 1",
        "": "no",
    }.items():
        with pytest.raises(InputError, match=cause):
            open_source(camera=wanted)


@pytest.mark.parametrize("mode", [{"size": (0, 480)}, {"rate": 0}, {"rate": float("nan")}, {"exposure": -6}])
def test_an_impossible_mode_is_refused(mode):
    with pytest.raises(InputError, match="must be"):
        CameraMode(**mode)


@pytest.mark.parametrize("platform", ["linux", "win32"])
def test_frames_do_not_age_behind_a_slow_tracker(plug_in, platform):
    """Counted in frames, so that a busy machine cannot fail it: a queue would hand over consecutive ones."""
    plug_in(platform, FakeCamera(pace=30))
    with open_source(camera=0, mode=SMALL) as source, source.feed() as feed:
        frame = feed.read(timeout=30)
        for _ in range(5):
            dropped, before = feed.dropped, frame
            wait_for(lambda dropped=dropped: feed.dropped >= dropped + 2)
            frame = feed.read(timeout=30)
            assert frame.index >= before.index + 3
            assert before.captured < frame.captured <= time.perf_counter()
            assert frame.time - before.time == pytest.approx(frame.captured - before.captured)


@pytest.mark.parametrize("apis", [None, [cv2.CAP_DSHOW]])
def test_the_first_frame_is_not_one_that_waited_since_opening(plug_in, apis):
    rig = plug_in("win32", FakeCamera(apis=apis, pace=30))
    with open_source(camera=0, mode=SMALL) as source:
        last = rig.capture.number
        time.sleep(0.21)
        assert next(source.frames()).pixels[1, 0, 0] >= last + 6


def test_the_driver_s_own_stamp_is_used_on_linux(plug_in):
    plug_in("linux", FakeCamera(pace=50))
    with open_source(camera=0, mode=SMALL) as source:
        frames = source.frames()
        first, second = next(frames), next(frames)
    assert second.captured - first.captured == pytest.approx((second.pixels[1, 0, 0] - first.pixels[1, 0, 0]) / 50)


@pytest.mark.parametrize("fault", ["fails", "blocks", "repeats"])
def test_an_unplugged_camera_is_lost_and_then_found_under_another_index(plug_in, impatient, fault):
    camera, returned = FakeCamera(), FakeCamera(index=5)
    rig = plug_in("linux", camera, FakeCamera(index=2))
    with open_source(camera=0, mode=CameraMode((640, 480), exposure=8)) as source, source.feed() as feed:
        frames = [feed.read(timeout=30)]
        rig.unplug(camera, fault)
        wait_for(lambda: feed.status == SourceStatus.WAITING)
        rig.cameras.append(FakeCamera("Another camera", 0))
        wait_for(lambda: feed.problem == "Webcam C920 is unplugged")
        feed.read(timeout=0)
        assert feed.read(timeout=0.05) is None
        rig.cameras.append(returned)
        frames.append(feed.read(timeout=30))
        assert frames[-1].pixels[1, 0, 2] == 5
        assert not returned.automatic
        wait_for(lambda: feed.status == SourceStatus.OK)
        rig.unblock.set()
    assert rising([frame.time for frame in frames]) and rising([frame.index for frame in frames])
    wait_for(lambda: returned.captures == camera.captures == 0)
    assert returned.automatic
