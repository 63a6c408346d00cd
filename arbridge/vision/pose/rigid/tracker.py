"""One rigid object: follow it, find it again, and learn the sides that it shows."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace

import cv2
import numpy as np

from arbridge.lens import lens_from_fov, ray
from arbridge.shapes import Shape
from arbridge.state import Box, Lens
from arbridge.vision.pose.rigid import growth, loops, masks, storage
from arbridge.vision.pose.rigid.camera import Transform, rotation_of, to_pixels
from arbridge.vision.pose.rigid.colours import Colours
from arbridge.vision.pose.rigid.fit import FLIP, RigidFit, in_protocol_axes
from arbridge.vision.pose.rigid.follower import Follower
from arbridge.vision.pose.rigid.map import FREE, Map
from arbridge.vision.pose.rigid.mapper import Mapper
from arbridge.vision.pose.rigid.matching import Match, match, refit
from arbridge.vision.pose.rigid.parameters import RigidParameters
from arbridge.vision.pose.rigid.registration import Registration
from arbridge.vision.pose.rigid.relocaliser import Hint, Relocaliser, Sighting
from arbridge.vision.pose.rigid.viewport import THUMBNAIL, Viewport
from arbridge.vision.view import View

_DEFAULTS = RigidParameters()
_COASTING_FRAMES = 3
_LOOP_FRAMES, _COLOUR_FRAMES = 5, 3
_HELD = np.full(6, 1e4)


class RigidTracker:
    """Make it with `teach`, `from_view` or `restore`. Call `track` with every frame, and `relocalise` if that fails.

    Lengths are in sizes: the longer side of the taught box. The object's frame has the camera's axes as they were when
    it was taught, and its origin behind the middle of the taught box, half way through the object. If its `shape` is
    known, the size is that shape's and the origin its centre.

    Attributes
    ----------
    map
        What has been learnt.
    revision
        Rises whenever `map` changes.
    taught
        The fit in the taught frame; None if there was none, or it shows too little to follow.
    """

    def __init__(
        self,
        known: Map,
        colours: Colours,
        pose: Transform,
        registration: Registration | None,
        parameters: RigidParameters,
    ) -> None:
        self.map, self._colours, self._registration, self._p = known, colours, registration, parameters
        self.revision = 0
        self.taught: RigidFit | None = None
        self._mapper = Mapper(known, registration, parameters)
        self._follower = Follower(known, colours, pose, parameters)
        self._relocaliser = Relocaliser(known, colours, parameters)
        self._frames = self._keyframe_age = self._nearest = 0
        self._lost = True
        self._last_keyframe: tuple[Viewport, int] | None = None
        self.sighting: Sighting | None = None

    @classmethod
    def teach(
        cls,
        frame: np.ndarray,
        box: Box,
        mask: np.ndarray,
        lens: Lens,
        parameters: RigidParameters = _DEFAULTS,
        *,
        shape: Shape | None = None,
    ) -> RigidTracker | None:
        """From a BGR frame, and the frame-sized uint8 `mask` of the object in `box`. None if that is too small."""
        (x, y, w, h), known, area = box, Map(), cv2.countNonZero(mask)
        right, up = ray(
            lens, np.array((x + w / 2, x, x + w, x + w / 2, x + w / 2)), y + h * np.array((0.5, 0.5, 0.5, 0, 1))
        )
        width, height = right[2] - right[1], up[3] - up[4]
        longer = width if w >= h else height
        if not (area and min(width, height) > 0):
            return None
        pose = Transform(np.eye(3), np.array((right[0], -up[0], 1.0)) / longer)
        known.scale = parameters.side * max(w, h) / math.sqrt(area)
        corners = np.array([(a * width, b * height, 0) for a in (-0.5, 0.5) for b in (-0.5, 0.5)]) / longer
        viewport = Viewport(frame, lens, pose, corners, scale=known.scale, margin=parameters.margin)
        mask = cv2.threshold(viewport.resample(mask), 127, 255, cv2.THRESH_BINARY)[1]
        if cv2.countNonZero(mask) < masks.LEAST_AREA:
            return None
        colours, first = Colours.taught(viewport.half, mask[::2, ::2]), Match(viewport.camera)
        registration = _registration(shape)
        Mapper(known, registration, parameters).add_keyframe(viewport, first, mask, colours.probability(viewport.half))
        tracker = cls(known, colours, pose, registration, parameters)
        tracker._follower.remember(viewport, first.camera, known.outlines[0], mask[2::4, 2::4].copy())
        tracker._lost, tracker._last_keyframe = False, (viewport, 0)
        fit = tracker.track(frame, lens, learn=False)
        tracker.taught = fit and replace(fit, pose=tracker._reported(pose))
        return tracker

    @classmethod
    def from_view(cls, view: View, *, shape: Shape | None = None) -> RigidTracker | None:
        """From a stored picture, as if that had been in the middle of a typical webcam's frame. It starts lost."""
        margin = max(view.mask.shape) // 2
        picture, mask = (
            cv2.copyMakeBorder(each, margin, margin, margin, margin, cv2.BORDER_CONSTANT)
            for each in (view.picture, view.mask)
        )
        x, y, w, h = view.box
        focal = lens_from_fov(1000, 1000).fx / 1000 * max(w, h) / min(max(view.share, 0.01), 1.0)
        lens = Lens(mask.shape[1], len(mask), focal, focal, margin + x + w / 2, margin + y + h / 2)
        taught = cls.teach(picture, (x + margin, y + margin, w, h), mask, lens)
        return taught and cls._recalled(taught.map, shape)

    @classmethod
    def restore(cls, state: Mapping[str, np.ndarray], *, shape: Shape | None = None) -> RigidTracker:
        """The reverse of `state`. The object is lost until a frame shows it, and then has the same frame as before."""
        return cls._recalled(storage.from_arrays(state), shape)

    @classmethod
    def _recalled(cls, known: Map, shape: Shape | None) -> RigidTracker:
        pose = Transform(rotation_of(known.cameras[0]).copy(), known.cameras[0, 9:12].copy())
        if registration := _registration(shape):
            registration.update(known)
        return cls(known, Colours.recalled(known.keyframes), pose, registration, _DEFAULTS)

    def state(self) -> dict[str, np.ndarray]:
        """What to store. It holds no pixel of the room."""
        return storage.to_arrays(self.map)

    def points(self) -> np.ndarray:
        """N × 3 points on the object's surface, in its own frame with the protocol's axes. A few may be strays."""
        known, registration = self.map, self._registration
        if registration:
            return (registration.surface()[0] - registration.centre) / registration.scale * FLIP
        sure = (known.kinds != FREE) & (known.covariances.trace(axis1=1, axis2=2) < (0.2 * known.radius) ** 2)
        return np.vstack((known.points[sure], known.outlines.reshape(-1, 3))) * FLIP

    def views(self) -> np.ndarray:
        """N × 3 directions from which the object has been seen, likewise."""
        return self.map.views * FLIP

    def track(self, frame: np.ndarray, lens: Lens, *, learn: bool) -> RigidFit | None:
        """The object in the next frame, if it can be followed there from the last."""
        self._frames += 1
        if self._lost:
            return None
        sighting = self._follower.seek(frame, lens)
        if sighting is None:
            self._lost = self._follower.missing > _COASTING_FRAMES
            return None
        before, revision, closed = self._reported(self._follower.pose), self.revision, None
        if learn and self._p.loops and self._frames % _LOOP_FRAMES == 0 and self._keyframe_age < 6 * _LOOP_FRAMES:
            closed = self._close_loop(frame, lens, sighting)
        camera = self._adopt(closed or sighting, learn=learn, keyframe=closed is not None)
        return self._fit(closed or sighting, camera, before if self.revision != revision else None)

    def relocalise(self, frame: np.ndarray, lens: Lens, hint: Hint | None, *, learn: bool) -> RigidFit | None:
        """After `track` has failed: seek the pose where `hint` says, or else where the object last was.

        A call costs about as much as two frames of tracking, and tries some of the known sides in turn.
        """
        last = self._follower.pose
        if hint is None:
            toward = -last.translation.dot(last.rotation)
            k, guess = int(self.map.views.dot(toward).argmax()), last
        else:
            k, guess = self._relocaliser.propose(frame, lens, hint, last)
        sighting = self._relocaliser.verify(frame, lens, k, guess)
        if not sighting.match.is_firm:
            return None
        self._lost = False
        self._follower.stop()
        return self._fit(sighting, self._adopt(sighting, learn=False), None)

    def lose(self) -> None:
        """Whatever is being followed is not the object."""
        self._lost = True

    def _close_loop(self, frame: np.ndarray, lens: Lens, sighting: Sighting) -> Sighting | None:
        found = loops.find(self.map, self._relocaliser, frame, lens, sighting, self._frames // _LOOP_FRAMES)
        if found is None:
            return None
        (viewport, old, probability), last_sound = found
        self._mapper.settle()
        loops.close(self.map, last_sound, self._follower.pose, viewport.pose(old.camera))
        self.revision += 1
        return Sighting(viewport, match(self.map, viewport, probability, old.camera, _HELD, (0,), self._p), probability)

    def _adopt(self, sighting: Sighting, *, learn: bool, keyframe: bool = False) -> np.ndarray:
        """Learn from `sighting`, and follow on from it. Returns its camera, which learning may have moved."""
        (viewport, found, probability), known, camera = sighting, self.map, sighting.match.camera
        self.sighting = sighting
        self._keyframe_age += 1
        known.reliability[found.chosen] += 0.15 * (found.inliers - known.reliability[found.chosen])
        angles = known.angles(camera)
        self._nearest = int(angles.argmin())
        outline, mask = to_pixels(camera, known.outlines[self._nearest]), None
        if learn and (keyframe or self._needs_keyframe(found, angles[self._nearest])):
            mask = masks.cut_out(viewport, probability, masks.draw(outline, viewport))
            if self._last_keyframe and self._p.grow:
                earlier, k = self._last_keyframe
                corners = growth.moving_along(viewport, camera, mask, earlier, known.cameras[k], 2 * known.radius)
                if len(corners):
                    wider = growth.grown(mask, corners)
                    self._colours.learn(viewport.half, wider[::2, ::2], 0.4, 0.5)
                    probability = self._colours.probability(viewport.half)
                    mask = masks.cut_out(viewport, probability, wider) | cv2.erode(wider, np.ones((5, 5), np.uint8))
        if mask is not None and cv2.countNonZero(mask) > masks.LEAST_AREA:
            drift = known.drifts[self._nearest] + sum(found.variances[:2])
            self._nearest = k = self._mapper.add_keyframe(viewport, found, mask, probability)
            known.drifts[k], camera, small = drift, known.cameras[k].copy(), mask[2::4, 2::4].copy()
            self._colours.learn(viewport.half, mask[::2, ::2], 0.3, 0)
            self._last_keyframe = viewport, k
            self._keyframe_age, self.revision = 0, self.revision + 1
        else:
            if learn and self._mapper.refine():
                camera, self.revision = refit(known, found, camera)[0], self.revision + 1
            small = masks.draw(outline, viewport, THUMBNAIL)
        if self._frames % _COLOUR_FRAMES == 0:
            self._colours.learn(viewport.thumbnail, small, 0.03 * learn, 0.3)
        self._follower.remember(viewport, camera, known.outlines[self._nearest], small)
        return camera

    def _needs_keyframe(self, found: Match, angle: float) -> bool:
        p = self._p
        poor = found.residual > p.keyframe_error or found.texture.found < 0.5 * found.texture.sought
        return angle > p.keyframe_angle or (poor and angle > 2 and self._keyframe_age >= 3)

    def _reported(self, pose: Transform) -> Transform:
        """In the protocol's axes and, if the shape is known, of its centre and in its sizes."""
        if registration := self._registration:
            pose = Transform(
                pose.rotation, (pose.translation + pose.rotation.dot(registration.centre)) / registration.scale
            )
        return in_protocol_axes(pose)

    def _fit(self, sighting: Sighting, camera: np.ndarray, before: Transform | None) -> RigidFit:
        (viewport, found, _), known = sighting, self.map
        about_x, about_y, about_z, across, down, away = found.variances
        drift = math.degrees(math.sqrt(known.drifts[self._nearest] + about_x + about_y))
        return RigidFit(
            pose=self._reported(self._follower.pose),
            before_learning=before,
            tilt_observed=drift < self._p.most_drift,
            firm=found.is_firm,
            textured=found.texture.found >= 12,
            confidence=min(found.share / 0.8, 1.0),
            bearing_deviation=math.sqrt((across + down) / 2) / camera[11],
            depth_deviation=math.sqrt(away) / camera[11],
            roll_deviation=math.sqrt(about_z),
            tilt_deviation=math.sqrt((about_x + about_y) / 2),
            outline=viewport.to_frame(to_pixels(camera, known.outlines[self._nearest])),
        )


def _registration(shape: Shape | None) -> Registration | None:
    return Registration(shape.vertices / shape.size, shape.faces) if shape else None
