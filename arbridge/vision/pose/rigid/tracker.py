"""One rigid object, from frame to frame."""

from __future__ import annotations

import math

import cv2
import numpy as np

from arbridge.lens import ray
from arbridge.state import Box, Lens
from arbridge.vision.fused import palette as colours
from arbridge.vision.pose.rigid.map import Map
from arbridge.vision.pose.rigid.mapper import Mapper
from arbridge.vision.pose.rigid.matching import Match, match
from arbridge.vision.pose.rigid.optimizer import move
from arbridge.vision.pose.rigid.parameters import RigidParameters
from arbridge.vision.pose.rigid.search import Template, search
from arbridge.vision.pose.rigid.viewport import Transform, Viewport, about_z, looking_at, roll_between, rotation_of, to_pixels

_ONE = np.ones(3, np.float32)
_NO_BLUR = np.zeros((2, 3))
_ROLLS = np.array(((0.0, 1.0), (-0.08, 1.0), (0.08, 1.0)))


class RigidTracker:
    def __init__(self, frame, lens: Lens, box: Box, mask: np.ndarray, segment, parameters=RigidParameters()) -> None:
        self.p = p = parameters
        self.segment = segment
        self.map = Map()
        self.mapper = Mapper(self.map, p)
        x, y, w, h = box
        right, up = ray(lens, x + w / 2, y + h / 2)
        depth = lens.fx / max(w, h)
        self.pose = Transform(np.eye(3), np.array((right, -up, 1.0)) * depth)
        self.scale = p.side * max(w, h) / math.sqrt(cv2.countNonZero(mask))
        corners = np.array([(a * w, b * h, 0) for a in (-0.5, 0.5) for b in (-0.5, 0.5)]) / max(w, h)
        viewport = Viewport(frame, lens, self.pose, corners, scale=self.scale, margin=p.margin)
        mask = cv2.compare(viewport.resample(mask), (127,), cv2.CMP_GT)
        bins = colours.colour_bins(viewport.colour, _ONE)
        self.palette = colours.Palette(*self._histograms(bins, mask))
        self.match = Match.taught(viewport.camera)
        self.mapper.add_keyframe(viewport, self.match, mask, colours.look_up(self.palette.table, bins))
        self.velocity = np.zeros(6)
        self.missing = 0
        self.since = 0
        self.nearest = 0
        self.turn = 0
        self._remember(viewport, viewport.camera, mask[2::4, 2::4].copy())

    def _histograms(self, bins, mask):
        inner, outer = cv2.erode(mask, None), cv2.dilate(mask, None)
        return colours.histogram(bins, inner.astype(np.float32)), colours.histogram(bins, (~outer).astype(np.float32))

    def _remember(self, viewport, camera, small):
        self.template = Template.cut(viewport.thumbnail, small, camera)
        self.upright = rotation_of(camera).copy()
        self.light = np.float32(cv2.mean(viewport.thumbnail)[:3]) + 1
        self.viewport = viewport

    def _predict(self) -> Transform:
        step = self.velocity * self.p.inertia
        return Transform(cv2.Rodrigues(step[:3])[0] @ self.pose.rotation, self.pose.translation + self.velocity[3:])

    def _holds(self, found: Match, strict=False) -> bool:
        ti, ts, ci, cs = found.counts()
        if strict:
            return (ti >= 12 and ti > 0.5 * ts) or (ti + ci > 0.7 * (ts + cs) and ti + ci >= 20)
        return (ti >= 8 and ti > 0.25 * ts) or (ci >= 10 and ti + ci > 0.35 * (ts + cs)) or (ci >= 12 and ci > 0.6 * cs)

    def _shifted(self, camera, roll, scale, dx, dy):
        camera = camera.copy()
        camera[9:11] += np.array((dx, dy)) * camera[11] / camera[12]
        camera[9:12] /= scale
        move(camera, np.array((0, 0, roll, 0, 0, 0.0)))
        return camera

    def _blur(self, viewport, camera):
        before = viewport.camera_for(self.pose)
        zoom = camera[12] / camera[11]
        shift = (camera[9:11] / camera[11] - before[9:11] / before[11]) * camera[12]
        roll = roll_between(rotation_of(before), rotation_of(camera))
        blur = np.array(((0, -roll, shift[0] + roll * camera[14]), (roll, 0, shift[1] - roll * camera[13])))
        return blur * self.p.shutter

    def track(self, frame, lens) -> bool:
        p, known = self.p, self.map
        if self.missing > 3:
            self.missing += 1
            return False
        predicted = self._predict()
        viewport = Viewport(frame, lens, predicted, known.outline(self.nearest), scale=self.scale, margin=p.margin, upright=self.upright)
        gain = (np.float32(cv2.mean(viewport.thumbnail)[:3]) + 1) / self.light
        gain = gain if abs(np.log(gain)).max() > 0.15 else _ONE
        shifts = search(viewport.thumbnail, viewport.camera, self.template, _ROLLS, 8, gain)
        best = int(np.argmin(shifts[:, 0] * (1, 1.05, 1.05)))
        start = self._shifted(viewport.camera, *_ROLLS[best], *shifts[best, 1:])
        bins = colours.colour_bins(viewport.colour, _ONE)
        probability = colours.look_up(self.palette.table, bins)
        spread = math.radians(p.turn_spread) + 0.3 * np.linalg.norm(self.velocity[:3])
        prior = np.array((spread, spread, 2 * spread, 0.1, 0.1, 0.03 * start[11])) ** -2
        self.match = found = match(known, viewport, probability, start, prior, self._blur(viewport, start), (1, 0), p)
        self.viewport = viewport
        if not self._holds(found):
            self.missing += 1
            self.pose = predicted
            self.velocity *= 0.7
            return False
        pose = viewport.pose(found.camera)
        if not self.missing:
            self.velocity = np.concatenate((cv2.Rodrigues(pose.rotation @ self.pose.rotation.T)[0].ravel(), pose.translation - self.pose.translation))
        self.pose, self.missing = pose, 0
        self._learn(viewport, found, bins, probability)
        return True

    def _learn(self, viewport, found, bins, probability):
        p, known, camera = self.p, self.map, found.camera
        sought = found.chosen[found.sought]
        known.reliability[sought] += 0.15 * (found.inliers[found.sought] - known.reliability[sought])
        angles = known.angles(camera)
        self.nearest = int(angles.argmin())
        self.since += 1
        ti, ts, ci, cs = found.counts()
        outline = to_pixels(camera, known.outline(self.nearest))
        small = np.zeros(viewport.thumbnail.shape[:2], np.uint8)
        cv2.fillPoly(small, [((outline - 1.5) * 4).round().astype(np.int32)], (255,), cv2.LINE_8, 4)
        inl = found.inliers
        residual = np.linalg.norm(to_pixels(camera, known.points[found.chosen[inl]]) - found.measured[inl, :2], axis=1)
        self.residual = float(np.sqrt(np.mean(residual**2)))
        angle = angles[self.nearest]
        self.keyed = False
        if angle > p.keyframe_angle or (self.since >= 3 and angle > 2 and (self.residual > p.keyframe_error or ti < 0.5 * ts)):
            prior = np.zeros(viewport.size[::-1], np.uint8)
            cv2.fillPoly(prior, [(outline * 16).round().astype(np.int32)], (255,), cv2.LINE_8, 4)
            self.mask = mask = self.segment(viewport, probability, prior)
            if cv2.countNonZero(mask) > 200:
                self.nearest = self.mapper.add_keyframe(viewport, found, mask, probability)
                camera = known.cameras[self.nearest]
                self.pose = viewport.pose(camera)
                self.since, self.keyed = 0, True
                own, around = self._histograms(bins, mask)
                self.palette.learn(own, 0.3, around, 0.3)
                small = mask[2::4, 2::4].copy()
        if not self.keyed:
            own, around = self._histograms(bins[2::4, 2::4].copy(), small)
            self.palette.learn(own, 0.0, around, 0.15)
        self._remember(viewport, camera, small)

    def detect(self, frame, lens, box: Box, area: float, angle: float) -> bool:
        """Seek the pose near `box`."""
        p, known = self.p, self.map
        x, y, w, h = box
        right, up = ray(lens, x + w / 2, y + h / 2)
        direction = np.array((right, -up, 1.0))
        direction /= np.linalg.norm(direction)
        reach = max(w, h) / lens.fx / 2
        ball = np.array(((-1, -1, 0), (1, 1, 0.0))) * reach @ looking_at(direction)
        wide = Viewport(frame, lens, Transform(np.eye(3), direction), ball, scale=p.side / math.sqrt(area) * lens.fx, margin=16)
        order = np.argsort(known.angles(wide.camera_for(self.pose)))
        self.turn += 1
        ks = {0, int(order[0]), *order[self.turn % 4 :: 4].tolist()}
        candidates = []
        for k in ks:
            outline = known.outlines[k, :, :2].astype(np.float32)
            kc = known.cameras[k]
            own = cv2.contourArea(outline) * (kc[11] / kc[12]) ** 2
            scale = math.sqrt(area / lens.fx**2 / own)
            centre = (outline.min(0) + outline.max(0)) / 2
            centre = (centre - kc[13:]) * kc[11] / kc[12] - kc[9:11]
            t = known.templates[k]
            warps = np.array([(r, scale * s) for r in np.arange(24) * math.tau / 24 for s in (1.0, 1.12)])
            res = search(wide.thumbnail, wide.camera, Template(t.offsets - centre, t.colours), warps, 3, _ONE)
            b = int(res[:, 0].argmin())
            candidates.append((res[b, 0], k, warps[b], res[b, 1:], centre))
        candidates.sort(key=lambda c: c[0])
        best = None
        for _, k, (roll, scale), shift, centre in candidates[:2]:
            turn = about_z(roll)
            t = np.array((*(shift / wide.camera[12] / scale - turn[:2, :2] @ centre), 1 / scale))
            pose = Transform(wide.turn.T @ turn @ rotation_of(known.cameras[k]), t @ wide.turn)
            viewport = Viewport(frame, lens, pose, known.outline(k), scale=self.scale, margin=p.margin, upright=rotation_of(known.cameras[k]))
            warps = np.array([(r, s) for r in (-0.1, 0, 0.1) for s in (0.88, 0.94, 1.0, 1.06, 1.13)])
            res = search(viewport.thumbnail, viewport.camera, known.templates[k], warps, 3, _ONE)
            b = int(res[:, 0].argmin())
            start = self._shifted(viewport.camera, *warps[b], *res[b, 1:])
            bins = colours.colour_bins(viewport.colour, _ONE)
            probability = colours.look_up(self.palette.table, bins)
            prior = np.array((0.25, 0.25, 0.3, 0.1, 0.1, 0.1 * start[11])) ** -2
            found = match(known, viewport, probability, start, prior, _NO_BLUR, (1, 1), p)
            found = match(known, viewport, probability, found.camera, prior, _NO_BLUR, (1, 0), p)
            if self._holds(found, True) and (best is None or found.inliers.sum() > best[1].inliers.sum()):
                best = viewport, found, bins, probability
        if best is None:
            return False
        self.match = best[1]
        self.pose, self.missing, self.velocity = best[0].pose(best[1].camera), 0, np.zeros(6)
        self._learn(*best)
        return True
