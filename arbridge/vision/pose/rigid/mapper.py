"""Grows the map: a keyframe, bundle adjustment, and new landmarks on the side that has come into view."""

from __future__ import annotations

import math

import numpy as np

from arbridge.vision.pose.rigid.bundle import Bundle, Solution, reflected
from arbridge.vision.pose.rigid.camera import cast, rotation_of, to_pixels
from arbridge.vision.pose.rigid.features import filled, find_corners, spread_out, trace_outline
from arbridge.vision.pose.rigid.map import CONTOUR, FREE, MAX_KEYFRAMES, OUTLINE_POINTS, TEXTURE, Map
from arbridge.vision.pose.rigid.matching import NO_BLUR, Match
from arbridge.vision.pose.rigid.parameters import RigidParameters
from arbridge.vision.pose.rigid.region import match_contour
from arbridge.vision.pose.rigid.registration import Registration
from arbridge.vision.pose.rigid.surface import ShapeSurface, Surface, unit
from arbridge.vision.pose.rigid.viewport import Viewport

_REVERSAL_TESTS = 2, 3, 5, 7, 10, 14
"""The keyframes at which the map is compared with its Necker reversal."""


class Mapper:
    """Changes `known`, which may be empty."""

    def __init__(self, known: Map, registration: Registration | None, parameters: RigidParameters) -> None:
        self._known, self._registration, self._p = known, registration, parameters
        self._serial = int(known.serials.max()) + 1 if known.count else 0
        self._bundle: Bundle | None = None
        self._cost, self._steps = 0.0, 0

    def add_keyframe(self, viewport: Viewport, match: Match, mask: np.ndarray, probability: np.ndarray) -> int:
        """Returns its index. `mask` is the object's in `viewport`, and is not empty."""
        known, p = self._known, self._p
        self.settle()
        kept = match.inliers & (known.kinds[match.chosen] != FREE)
        k, found = self._free_slot(), match.chosen[kept]
        known.cameras[k], known.serials[k], known.blurs[k] = match.camera, self._serial, match.blur
        known.observed[found, k], known.seen[found, k] = True, match.measured[kept]
        known.set_keyframe(k, viewport.colour, mask)
        if self._serial:
            self._adjust(k)
        silhouette, camera = filled(mask), known.cameras[k]
        pixels, outward = trace_outline(silhouette, 2 * OUTLINE_POINTS)
        known.silhouettes[k, :, :2] = pixels[::2]
        surface = self._surface(silhouette, camera, found)
        self._refit(surface, camera, found)
        known.silhouettes[k, :, 2] = surface.rim_depths(pixels[::2], outward[::2])
        taken, textured = known.seen[found, k, :2].astype(np.float64), known.kinds[found] == TEXTURE
        corners = find_corners(viewport.pyramid[0], mask * (viewport.grey > 0), taken[textured], p.gap, p.corner)
        measured = np.column_stack((corners, np.full((len(corners), 3), (30.0, 0.0, 30.0))))
        self._add(k, TEXTURE, surface, measured, surface.normals(corners))
        if p.contours:
            fresh = ~textured & (abs(known.normals[found].dot(camera[6:9])) < 0.6 * p.contour_facing)
            inside = (pixels - 2.5 * outward).round().astype(np.int64).clip(0, np.array(viewport.size) - 1)
            shown = mask[inside[:, 1], inside[:, 0]] > 0
            self._add_contour(k, viewport, surface, pixels[shown], outward[shown], probability, taken[fresh])
        self._serial += 1
        known.refresh()
        if not self._registration:
            self._centre()
        elif not k:
            self._registration.update(known)
        return k

    def _free_slot(self) -> int:
        """The next, or else that of the keyframe that its neighbours can best stand in for."""
        known = self._known
        if known.count < MAX_KEYFRAMES:
            return known.count
        nearest = np.sort(known.views.dot(known.views.T), axis=1)[:, -3:-1]
        apart = np.degrees(np.arccos(nearest.clip(-1, 1))).sum(axis=1)
        k = 1 + int((apart - known.blurs)[1:].argmin())
        known.observed[:, k] = False
        return k

    def refine(self) -> bool:
        """One more step of bundle adjustment, if the last keyframe's has not converged. Returns whether it took one."""
        if self._bundle is None:
            return False
        if not self._steps:
            self._bundle.gather()
        before, self._cost = self._cost, self._bundle.step(Solution.of(self._known))
        self._steps += 1
        self._known.refresh()
        if (self._steps > 1 and self._cost > (1 - self._p.converged) * before) or self._steps >= self._p.most_steps:
            self.settle()
        return True

    def settle(self) -> None:
        """End the present bundle adjustment, and drop the measurements and landmarks that it could not fit."""
        known, bundle, self._bundle = self._known, self._bundle, None
        if bundle is None:
            return
        rows, columns = (bundle.errors > self._p.outlier).nonzero()
        known.observed[bundle.landmarks[rows], columns] = False
        views = np.count_nonzero(known.observed, axis=1)
        failing = views <= np.bincount(bundle.landmarks[rows], minlength=len(views))
        known.remove(np.flatnonzero((known.kinds != FREE) & (failing | (views <= 2) & (known.reliability < 0.3))))
        if known.observed[bundle.landmarks, 0].any():
            self._weigh_first_priors()

    def _adjust(self, newest: int) -> None:
        known, p = self._known, self._p
        testing = p.mirror and self._serial in _REVERSAL_TESTS
        bundle, solution = Bundle(known, newest, known.count if testing else p.window, p), Solution.of(known)
        self._bundle, self._steps = bundle, 0
        for _ in range(p.steps + 2 * (known.count < 6 or testing)):
            self._cost = bundle.step(solution)
        if testing:
            other, errors = reflected(known), bundle.errors.copy()
            for _ in range(4):
                rival = bundle.step(other)
            concave = p.convexity * (min(solution.relief[0], 0) - min(other.relief[0], 0))
            if rival + concave < 0.93 * self._cost - 3:
                solution.assign(other)
                self._cost = rival
                if self._registration:
                    self._registration.restart()
            else:
                bundle.errors = errors

    def _weigh_first_priors(self) -> None:
        """Trust the first view's relief as far as its landmarks bear it out: on a flat print, all the way."""
        known = self._known
        first = np.flatnonzero((known.kinds != FREE) & known.in_relief)
        priors, points, textured = known.priors[first], known.points[first], known.kinds[first] == TEXTURE
        priors[:, 6:], axis = self._relief_terms(points), known.cameras[0, 6:9]
        misses = points.dot(axis) - priors[:, 3] - priors[:, 5:].dot(known.relief)
        variances = np.sort((2.2 * misses**2 + known.covariances[first].dot(axis).dot(axis))[textured])
        if len(variances) > 8:
            spread = math.sqrt(variances[len(variances) // 2]) / known.radius
            priors[textured, 4] = (min(max(spread, 0.01), self._p.first_spread) * known.radius) ** -2
        known.priors[first] = priors

    def _relief_terms(self, points: np.ndarray) -> np.ndarray:
        x, y = rotation_of(self._known.cameras[0])[:2].dot(points.T)
        return np.array((x, y, x * x, x * y, y * y)).T

    def _centre(self) -> None:
        """Scale the map about the first camera, so that the origin lies half way through the object."""
        known = self._known
        axis = -known.views[0]
        across = (axis - known.views * known.views.dot(axis)[:, None])[:, :, None]
        now, then = known.outlines @ across, known.outlines[0] @ across
        moved = (now.max(axis=1) + now.min(axis=1) - then.max(axis=1) - then.min(axis=1)).sum() / 2
        weight = (across * across).sum()
        behind = (moved + weight * known.outlines[0].dot(axis).mean()) / (weight + 0.3)
        known.rescale(min(max(known.cameras[0, 11] / (known.cameras[0, 11] + behind), 0.95), 1.05))
        known.refresh()

    def _surface(self, silhouette: np.ndarray, camera: np.ndarray, found: np.ndarray) -> Surface | ShapeSurface:
        """The known shape if it fits; or else a smooth surface through the landmarks in view."""
        known, axis = self._known, camera[6:9]
        if self._registration and self._serial:
            known.refresh()
            self._registration.update(known)
            if self._registration.misfit < self._p.most_misfit and self._serial >= self._p.shape_from:
                return ShapeSurface(*self._registration.surface(), camera)
        surface, points = Surface(silhouette, camera, self._p.thickness), known.points[found]
        if self._serial:
            surface.fit(to_pixels(camera, points), points.dot(axis), known.covariances[found].dot(axis).dot(axis))
        else:
            known.radius = surface.radius
        return surface

    def _refit(self, surface: Surface | ShapeSurface, camera: np.ndarray, found: np.ndarray) -> None:
        """Take the normals and the priors of the landmarks in view from `surface`."""
        known, rotation, is_shape = self._known, rotation_of(camera), isinstance(surface, ShapeSurface)
        pixels, textured = to_pixels(camera, known.points[found]), known.kinds[found] == TEXTURE
        normals, texture = surface.normals(pixels[textured]), found[textured]
        known.normals[texture] = unit(known.normals[texture] + 0.7 * normals[:, 2:] ** 2 * normals.dot(rotation))
        depths, turned = np.empty(len(found)), known.normals[found].dot(rotation.T)
        depths[textured] = surface.depths(pixels[textured])
        depths[~textured] = surface.rim_depths(pixels[~textured], turned[~textured, :2])
        on_surface = cast(camera, pixels, depths)
        if is_shape:
            square = np.where(textured, turned[:, 2] < -0.5, abs(turned[:, 2]) < 0.15)
            found, on_surface = found[square], on_surface[square]
            spreads = np.where(textured[square], self._p.shape_spread, self._p.rim_spread)
            known.priors[found] = 0
            known.priors[found, :3], known.priors[found, 4] = rotation[2], (spreads * known.radius) ** -2
        fixed = ~known.in_relief[found]
        known.priors[found[fixed], 3] = (known.priors[found[fixed], :3] * on_surface[fixed]).sum(axis=1)

    def _add_contour(
        self,
        k: int,
        viewport: Viewport,
        surface: Surface | ShapeSurface,
        pixels: np.ndarray,
        outward: np.ndarray,
        probability: np.ndarray,
        taken: np.ndarray,
    ) -> None:
        """Landmarks where a clear edge lies close to the mask's own."""
        camera = self._known.cameras[k]
        normals = unit(np.column_stack((outward, ((camera[13:] - pixels) * outward).sum(axis=1) / camera[12])))
        measured, contrasts = np.zeros((len(pixels), 5)), np.zeros(len(pixels))
        match_contour(
            *(viewport.colour, probability, viewport.grey, 1.0, camera, NO_BLUR, cast(camera, pixels, 0.0)),
            *(normals.dot(rotation_of(camera)), np.arange(len(pixels)), 0.0, measured, contrasts),
        )
        clear = (measured[:, 2] + measured[:, 4] > 1.5) & (((measured[:, :2] - pixels) ** 2).sum(axis=1) < 9)
        measured, normals = measured[clear], normals[clear]
        keep = spread_out(measured[:, :2].copy(), taken, self._p.gap)
        self._add(k, CONTOUR, surface, measured[keep] + (0, 0, 2, 0, 2), normals[keep])

    def _add(
        self, k: int, kind: int, surface: Surface | ShapeSurface, measured: np.ndarray, normals: np.ndarray
    ) -> None:
        known, p, camera = self._known, self._p, self._known.cameras[k]
        free = np.flatnonzero(known.kinds == FREE)
        if len(free) < len(measured):
            kept = known.observed[:, k] | (known.hosts == 0)
            worth = known.reliability + 0.1 * np.count_nonzero(known.observed, axis=1) + 10 * kept
            free = np.where(known.kinds == FREE, -1, worth).argsort()
        new, pixels = free[: len(measured)], measured[:, :2]
        known.remove(new)
        depths = surface.depths(pixels) if kind == TEXTURE else surface.rim_depths(pixels, normals[:, :2])
        axis, points = camera[6:9], cast(camera, pixels, depths)
        spread = p.contour_spread if kind == CONTOUR else p.later_spread if self._serial else p.first_spread
        if isinstance(surface, ShapeSurface):
            spread = p.shape_spread if kind == TEXTURE else p.rim_spread
        known.kinds[new], known.points[new], known.normals[new] = kind, points, normals.dot(rotation_of(camera))
        known.observed[new, k], known.seen[new, k] = True, measured
        known.hosts[new], known.reliability[new] = self._serial, 0.7
        known.covariances[new] = axis[:, None] * axis * (spread * known.radius) ** 2
        priors = np.zeros((len(new), 11))
        priors[:, :3], priors[:, 4] = axis, (spread * known.radius) ** -2
        if self._serial or isinstance(surface, ShapeSurface):
            priors[:, 3] = points.dot(axis)
        else:
            priors[:, 5], priors[:, 6:] = surface.inflation(pixels), self._relief_terms(points)
        known.priors[new] = priors
