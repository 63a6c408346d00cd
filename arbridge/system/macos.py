"""The calls into macOS, through PyObjC. Each framework is loaded only when it is needed."""

import time
from collections.abc import Callable
from functools import cache

_ANSWER_POLL_SECONDS = 0.1


def ask_for_camera(on_prompt: Callable[[], None]) -> None:
    """Return once the user has allowed or refused the camera. OpenCV asks too, but does not wait for the answer."""
    import AVFoundation

    device, video = AVFoundation.AVCaptureDevice, AVFoundation.AVMediaTypeVideo

    def is_undecided() -> bool:
        return device.authorizationStatusForMediaType_(video) == AVFoundation.AVAuthorizationStatusNotDetermined

    if is_undecided():
        on_prompt()
        device.requestAccessForMediaType_completionHandler_(video, lambda granted: None)
        while is_undecided():
            take_notifications()
            time.sleep(_ANSWER_POLL_SECONDS)


def preferred_camera() -> str | None:
    """The unique id of the camera that the system would choose."""
    import AVFoundation

    device = AVFoundation.AVCaptureDevice
    if hasattr(device, "systemPreferredCamera"):  # since macOS 13
        camera = device.systemPreferredCamera()
    else:
        camera = device.defaultDeviceWithMediaType_(AVFoundation.AVMediaTypeVideo)
    return str(camera.uniqueID()) if camera else None


def take_notifications() -> None:
    """Run this thread's run loop once. Only through the main one does a process learn of a camera plugged in."""
    import Foundation

    Foundation.NSRunLoop.currentRunLoop().runUntilDate_(Foundation.NSDate.date())


@cache
def refuse_app_nap() -> object:
    """It holds for as long as the activity that is returned lives, which the cache sees to."""
    import Foundation

    options = Foundation.NSActivityUserInitiatedAllowingIdleSystemSleep | Foundation.NSActivityLatencyCritical
    return Foundation.NSProcessInfo.processInfo().beginActivityWithOptions_reason_(options, "Tracking for a game")


def is_minimised(title: str) -> bool:
    """Whether this window is in the Dock, or the whole program is hidden."""
    import AppKit

    program = AppKit.NSApplication.sharedApplication()
    return program.isHidden() or any(each.title() == title and each.isMiniaturized() for each in program.windows())
