"""Grows the map: a keyframe, bundle adjustment, and new landmarks on the side that has come into view."""

from __future__ import annotations

import math

import cv2
import numpy as np

from arbridge.vision.pose.rigid.bundle import Bundle, Solution, reflected
from arbridge.vision.pose.rigid.features import find_corners, spread_out, trace_outline
from arbridge.vision.pose.rigid.map import CONTOUR, FREE, MAX_KEYFRAMES, OUTLINE_POINTS, TEXTURE, Map
from arbridge.vision.pose.rigid.matching import Match
from arbridge.vision.pose.rigid.parameters import RigidParameters
from arbridge.vision.pose.rigid.region import match_contour
from arbridge.vision.pose.rigid.surface import Surface
from arbridge.vision.pose.rigid.viewport import Viewport, from_pixels, rotation_of, to_pixels, view_direction

_FINGER = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))
_NO_BLUR = np.zeros((2, 3))
LOG = []


def filled(mask: np.ndarray) -> np.ndarray:
    """`mask` without the bites that fingers take out of it."""
    small = cv2.copyMakeBorder(mask[2::4, 2::4], 4, 4, 4, 4, cv2.BORDER_CONSTANT)
    closed = cv2.morphologyEx(small, cv2.MORPH_CLOSE, _FINGER)[4:-4, 4:-4]
    return cv2.compare(cv2.resize(closed, mask.shape[::-1]), (200,), cv2.CMP_GT) | mask


class Mapper:
    def __init__(self, known: Map, parameters: RigidParameters) -> None:
        self._known, self._parameters = known, parameters
        self._serial = 0
        self._first_spread = parameters.first_spread

    def add_keyframe(self, viewport: Viewport, match: Match, mask: np.ndarray, probability: np.ndarray) -> int:
        known, p = self._known, self._parameters
        k = self._free_slot()
        known.cameras[k], known.serials[k], known.blurs[k] = match.camera, self._serial, match.blur
        found = match.chosen[match.inliers]
        known.seen[:, k] = 0
        known.seen[found, k] = match.measured[match.inliers]
        known.set_picture(k, viewport, mask)
        if self._serial:
            self._adjust(k)
        silhouette = filled(mask)
        camera = known.cameras[k]
        surface = Surface(silhouette, camera, p.thickness)
        if self._serial:
            found = found[known.seen[found, k, 2] + known.seen[found, k, 4] > 0]
            self._refit(surface, camera, found)
        else:
            known.radius = surface.radius
        pixels, _ = trace_outline(silhouette, OUTLINE_POINTS)
        known.outlines[k] = np.column_stack((pixels, surface.depths(pixels)))
        taken = known.seen[found, k, :2].astype(np.float64)
        corners = find_corners(viewport.pyramid[0], mask & cv2.compare(viewport.grey, (0,), cv2.CMP_GT), taken[known.kinds[found] == TEXTURE], p.gap, p.corner)
        measured = np.column_stack((corners, np.tile((30.0, 0.0, 30.0), (len(corners), 1))))
        self._add(k, TEXTURE, surface, measured, surface.normals(corners))
        if p.contours:
            axis = rotation_of(camera)[2]
            fresh = (known.kinds[found] == CONTOUR) & (abs(known.normals[found] @ axis) < 0.6 * p.contour_facing)
            self._add_contour(k, viewport, surface, mask, silhouette, probability, taken[fresh])
        self._serial += 1
        self._centre()
        return k

    def _centre(self) -> None:
        """Scale the map about the first camera, so that the origin lies half way through the object."""
        known = self._known
        axis, first = -view_direction(known.cameras[0]), known.outline(0)
        total, weight = 0.0, 0.3
        for k in range(1, known.count):
            view = view_direction(known.cameras[k])
            across = axis - view * (axis @ view)
            now, then = known.outline(k) @ across, first @ across
            total += (now.max() + now.min() - then.max() - then.min()) / 2
            weight += across @ across
        behind = total / weight + (first @ axis).mean() * (1 - 0.3 / weight)
        known.rescale(known.cameras[0, 11] / (known.cameras[0, 11] + behind))

    def _free_slot(self) -> int:
        known = self._known
        if known.count < MAX_KEYFRAMES:
            known.count += 1
            return known.count - 1
        apart = np.array([np.sort(known.angles(camera))[1:3].sum() for camera in known.cameras])
        k = 1 + int(np.argmin((apart - 2 * known.blurs - 0.01 * known.serials)[1:]))
        known.seen[:, k] = 0
        known.remove(~known.observed().any(axis=1))
        return k

    def _adjust(self, newest: int) -> None:
        known, p = self._known, self._parameters
        bundle, solution = Bundle(known, newest, p), Solution.of(known)
        for _ in range(p.steps):
            cost = bundle.step(solution)
        if p.mirror and self._serial in (2, 3, 4, 6, 8, 11, 14):
            other = reflected(known)
            for _ in range(2):
                cost = bundle.step(solution)
            errors = bundle.errors.copy()
            for _ in range(p.steps + 3):
                rival = bundle.step(other)
            LOG.append(f"mirror {cost:.0f} {rival:.0f} {solution.relief.round(2)} {other.relief.round(2)}")
            concave = p.convexity * (min(solution.relief[0], 0) - min(other.relief[0], 0))
            if rival + concave < 0.93 * cost - 3:
                solution.assign(other)
                known.outlines[..., 2] *= -1
                errors = bundle.errors
            bundle.errors = errors
        wrong = bundle.errors > 2 * p.inlier
        known.seen[wrong] = 0
        views = known.observed().sum(axis=1)
        young = (views <= 2) & (known.reliability < 0.3)
        known.remove((known.kinds != FREE) & (young | (views == 0) | (wrong.sum(axis=1) >= views)))
        first = np.flatnonzero((known.kinds != FREE) & (known.hosts == 0))
        if len(first):
            priors, points = known.priors[first], known.points[first]
            priors[:, 6:] = self._relief_terms(points)
            misses = (priors[:, :3] * points).sum(axis=1) - priors[:, 3] - priors[:, 5:] @ known.relief
            unsure = np.einsum("ni,nij,nj->n", priors[:, :3], known.covariances[first], priors[:, :3])
            texture = known.kinds[first] == TEXTURE
            if texture.sum() > 8:
                spread = math.sqrt(np.median(2.2 * misses[texture] ** 2 + unsure[texture])) / known.radius
                self._first_spread = min(max(spread, 0.01), p.first_spread)
                priors[texture, 4] = (self._first_spread * known.radius) ** -2
            known.priors[first] = priors
        LOG.append(f"ba cost {cost:.0f} obs {known.observed()[bundle.landmarks].sum()} relief {known.relief.round(2)} spread {self._first_spread:.2f}")

    def _relief_terms(self, points: np.ndarray) -> np.ndarray:
        x, y = (points @ rotation_of(self._known.cameras[0])[:2].T).T
        return np.column_stack((x, y, x * x, x * y, y * y))

    def _refit(self, surface: Surface, camera: np.ndarray, found: np.ndarray) -> None:
        """Bend `surface` to the landmarks in view, and take their normals and priors from it."""
        known, axis = self._known, rotation_of(camera)[2]
        pixels = to_pixels(camera, known.points[found])
        surface.fit(pixels, known.points[found] @ axis, known.covariances[found] @ axis @ axis)
        texture = known.kinds[found] == TEXTURE
        normals = surface.normals(pixels[texture])
        blended = known.normals[found[texture]] + normals[:, 2:] ** 2 * 0.7 * (normals @ rotation_of(camera))
        known.normals[found[texture]] = blended / np.linalg.norm(blended, axis=1, keepdims=True)
        later = known.hosts[found] > 0
        priors = known.priors[found[later]]
        on_surface = from_pixels(camera, pixels[later], surface.depths(pixels[later]))
        priors[:, 3] = (priors[:, :3] * on_surface).sum(axis=1)
        known.priors[found[later]] = priors

    def _add_contour(
        self, k: int, viewport: Viewport, surface: Surface, mask: np.ndarray, silhouette: np.ndarray, probability: np.ndarray, taken: np.ndarray
    ) -> None:
        camera, p = self._known.cameras[k], self._parameters
        pixels, outward = trace_outline(silhouette, 2 * OUTLINE_POINTS)
        inside = (pixels - 2.5 * outward).round().astype(np.int64).clip(0, np.array(viewport.size) - 1)
        keep = mask[inside[:, 1], inside[:, 0]] > 0
        pixels, outward = pixels[keep], outward[keep]
        normals = np.column_stack((outward, -((pixels - camera[13:]) * outward).sum(axis=1) / camera[12]))
        normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-9
        measured, contrasts = np.zeros((len(pixels), 5)), np.zeros(len(pixels))
        match_contour(
            *(viewport.colour, probability, viewport.grey, 1.0, camera, _NO_BLUR),
            *(from_pixels(camera, pixels, np.zeros(len(pixels))), normals @ rotation_of(camera)),
            *(np.arange(len(pixels)), 0.0, measured, contrasts),
        )
        clear = (measured[:, 2] + measured[:, 4] > 1.5) & (np.linalg.norm(measured[:, :2] - pixels, axis=1) < 3)
        measured, normals = measured[clear], normals[clear]
        keep = spread_out(measured[:, :2].copy(), taken, p.gap)
        self._add(k, CONTOUR, surface, measured[keep] + (0, 0, 2, 0, 2), normals[keep])

    def _add(self, k: int, kind: int, surface: Surface, measured: np.ndarray, normals: np.ndarray) -> None:
        known, p, camera = self._known, self._parameters, self._known.cameras[k]
        free = np.flatnonzero(known.kinds == FREE)
        if len(free) < len(measured):
            worth = known.reliability + 0.1 * known.observed().sum(axis=1) + 10 * (known.seen[:, k, 2:].any(axis=1) | (known.hosts == 0))
            free = np.argsort(np.where(known.kinds == FREE, -1, worth))
        new, pixels = free[: len(measured)], measured[:, :2]
        known.remove(new)
        axis, points = rotation_of(camera)[2], from_pixels(camera, pixels, surface.depths(pixels))
        spread = known.radius * (p.contour_spread if kind == CONTOUR else p.later_spread if self._serial else p.first_spread)
        known.kinds[new], known.points[new], known.normals[new] = kind, points, normals @ rotation_of(camera)
        known.seen[new, k], known.hosts[new], known.reliability[new] = measured, self._serial, 0.7
        known.covariances[new] = np.outer(axis, axis) * spread**2
        priors = np.zeros((len(new), 11))
        priors[:, :3], priors[:, 4] = axis, spread**-2
        if self._serial:
            priors[:, 3] = points @ axis
        else:
            priors[:, 5], priors[:, 6:] = surface.inflation(pixels), self._relief_terms(points)
        known.priors[new] = priors
