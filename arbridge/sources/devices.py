"""Which cameras there are, and which of them the user means."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace

from cv2_enumerate_cameras import enumerate_cameras

from arbridge.errors import InputError
from arbridge.sources.backends import AVFOUNDATION, BY_PLATFORM, V4L2, Backend
from arbridge.system import macos

PLATFORM = sys.platform


@dataclass(frozen=True, slots=True)
class Device:
    number: int
    """What `--camera` takes."""
    name: str
    routes: tuple[tuple[Backend, int], ...]
    """The back ends that reach it, best first, each with its own index for it."""
    path: str | None = None
    """What tells it from another of the same model; None for a camera that the system does not list."""


def list_cameras() -> list[Device]:
    """The cameras that are plugged in. None is opened, so no light comes on."""
    devices: list[Device] = []
    for rank, backend in enumerate(_backends()):
        for found in sorted(enumerate_cameras(backend.api), key=lambda found: found.index):
            route = (backend, found.index)
            for place, known in enumerate(devices):
                if known.name == found.name and known.routes[-1][0] is not backend:
                    devices[place] = replace(known, routes=(*known.routes, route))
                    break
            else:  # virtual cameras on Windows are known to DirectShow alone
                devices.append(Device(len(devices) if rank else found.index, found.name, (route,), found.path or ""))
    if AVFOUNDATION in _backends():  # OpenCV orders them by id, which may put a phone or a virtual camera first
        preferred = macos.preferred_camera()
        devices.sort(key=lambda device: device.path != preferred)
        return [replace(device, number=number) for number, device in enumerate(devices)]
    return devices


def choose(wanted: str, devices: Sequence[Device]) -> Device:
    """The camera with this number, this name, or this part of a name in any letter case."""
    if wanted.isdecimal() and len(wanted) <= 2:  # a longer number is a model's, such as 920
        number = int(wanted)
        unlisted = Device(number, f"camera {number}", ((_backends()[0], number),))
        return next((device for device in devices if device.number == number), unlisted)
    words = wanted.strip().casefold()
    matches = [device for device in devices if words == device.name.casefold()]
    matches = matches or [device for device in devices if words and words in device.name.casefold()]
    if not matches:
        raise InputError(f"there is no camera named {wanted!r}; {describe(devices)}")
    if len({device.name for device in matches}) > 1:
        raise InputError(f"{wanted!r} fits several cameras; {describe(matches)}")
    return matches[0]


def find_again(device: Device, before: Sequence[Device]) -> Device:
    """`device` under whatever index it has now. Another of its model that was there `before` is not it."""
    if device.path is None:
        return device
    twins = {other.path for other in before if other.name == device.name} - {device.path}
    matches = [found for found in list_cameras() if found.name == device.name and found.path not in twins]
    if not matches:
        raise InputError(f"{device.name} is unplugged")
    return min(matches, key=lambda found: found.path != device.path)


def describe(devices: Sequence[Device]) -> str:
    if not devices:
        return "none is plugged in (to try without one: arbridge serve --demo)"
    return "found " + ", ".join(f"{device.number} ({device.name})" for device in devices)


def _backends() -> tuple[Backend, ...]:
    return BY_PLATFORM.get(PLATFORM, (V4L2,))
