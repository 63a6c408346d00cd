"""Film an object that a hand moves in front of real footage, with its true poses and masks.

It is lit, blurred by its motion and partly covered by fingers, and the frames are noisy JPEGs. There are no shadows,
no defocus and no rolling shutter.
"""

from __future__ import annotations

import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from arbridge.sources.scene import SKINS, BodyPose, Capsules, Renderer, Thing, holding, lens_of
from benchmarks.pose.motions import GRIP, Trajectory
from benchmarks.pose.objects import Subject
from benchmarks.pose.scan import Scan
from testkit.tracking import clips

FOV = 65.0
LENS = lens_of((1280, 720), FOV)
FPS, FRAMES = 30, 180
_SHUTTER = 1 / 80
_MOST_EXPOSURES, _PIXELS_AN_EXPOSURE = 8, 2.0
_SOFTNESS, _NOISE, _JPEG_QUALITY = 0.7, 2.5, 85
_GRIP_REACH = 0.02
"""Metres along the object, either side of the grip, that the fingers close on."""


@dataclass(frozen=True)
class Film:
    """A folder with img/ and mask/, and each frame's rotation matrix, position, and share of the object in sight."""

    folder: Path
    rotation: np.ndarray
    position: np.ndarray
    shown: np.ndarray

    def mask(self, frame: int) -> np.ndarray:
        return cv2.imread(str(self.folder / f"mask/{frame:04}.png"), cv2.IMREAD_GRAYSCALE)


def film(subject: Subject, motion: str, salt: str, cache: Path) -> Film:
    """The film, which is made only if `cache` lacks it. `salt` is any text: it draws another path, lamp and hand."""
    seed = zlib.crc32(f"{salt}{subject.name}{motion}".encode())
    folder = cache / f"{subject.name}-{motion}-{seed:08x}"
    if not folder.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            _shoot(subject, motion, np.random.default_rng(seed), Path(scratch, "film"))
            Path(scratch, "film").rename(folder)
    with np.load(folder / "truth.npz") as truth:
        return Film(folder, **truth)


def _shoot(subject: Subject, motion: str, random: np.random.Generator, folder: Path) -> None:
    lamp = np.array([random.uniform(-0.7, 0.7), random.uniform(0.2, 0.9), 0.7])
    body = Scan(subject.model, lamp / np.linalg.norm(lamp)) if isinstance(subject.model, Path) else subject.model
    trajectory = Trajectory(motion, body.size, random)
    skin, side = SKINS[random.integers(len(SKINS))], int(random.choice([-1, 1]))
    tint = tuple((random.uniform(0.75, 1.25) * random.uniform(0.85, 1.15, 3)).tolist())
    room, truths = clips.frames(subject.room, FRAMES), []
    room += room[::-1]
    for part in ("img", "mask"):
        (folder / part).mkdir(parents=True)
    noise = random.normal(0, _NOISE, (LENS.height + FRAMES, LENS.width, 3)).round().astype(np.int16)
    for frame, shift in enumerate(random.permutation(FRAMES)):
        pose = trajectory.at(frame / FPS)
        held = Thing(body, pose, _exposure(trajectory, frame / FPS, body.size))
        things = {"it": held, **holding(held, (0, GRIP * body.size, 0), _grip_width(body, pose), skin=skin, side=side)}
        renderer = Renderer(LENS, room[frame % len(room)])
        pixels = cv2.GaussianBlur(renderer.render(things, lamp=tint), (0, 0), _SOFTNESS)
        pixels = cv2.add(pixels, noise[shift : shift + LENS.height], dtype=cv2.CV_8U)
        truth = renderer.truth({name: things[name] for name in ("it", "fingers")})["it"]
        cv2.imwrite(str(folder / f"img/{frame:04}.jpg"), pixels, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])
        cv2.imwrite(str(folder / f"mask/{frame:04}.png"), truth.full_mask(), [cv2.IMWRITE_PNG_BILEVEL, 1])
        truths.append((pose.axes(), pose.position, truth.visible))
    rotation, position, shown = map(np.array, zip(*truths, strict=True))
    np.savez(folder / "truth.npz", rotation=rotation, position=position, shown=shown)


def _exposure(trajectory: Trajectory, time: float, length: float) -> list[BodyPose]:
    """Poses spread over the time that the shutter is open: more of them, the further the object's ends move."""
    opens, closes = trajectory.at(time - _SHUTTER / 2), trajectory.at(time + _SHUTTER / 2)
    moved = max(
        np.linalg.norm(np.subtract(*(p.place((0, y * length, 0)) for p in (opens, closes)))) for y in (-0.5, 0.5)
    )
    count = min(1 + int(moved * LENS.fx / -opens.position[2] / _PIXELS_AN_EXPOSURE), _MOST_EXPOSURES)
    return [trajectory.at(time + _SHUTTER * ((step + 0.5) / count - 0.5)) for step in range(count)]


def _grip_width(body: Scan | Capsules, pose: BodyPose) -> float:
    if isinstance(body, Capsules):
        return 2 * body.parts[0].radius
    axes = pose.axes()
    across = np.cross(pose.position, axes[:, 1])
    gripped = body.vertices[np.abs(body.vertices[:, 1] - GRIP * body.size) < _GRIP_REACH]
    return float(np.ptp(gripped @ axes.T @ across) / np.linalg.norm(across))
