"""Where a known shape lies in the map: many guesses at a similarity, each refined by ICP as keyframes come.

A guess is a row of 13: the rotation from the shape's frame (row by row), the place of its centre, and the log of its
scale. It is fitted to planes that touch the keyframes' silhouettes, and to the landmarks whose depth is known.
"""

from __future__ import annotations

import math

import numpy as np

from arbridge.vision.jit import kernel
from arbridge.vision.pose.rigid.camera import about_z, looking_at, rotation_of, to_pixels
from arbridge.vision.pose.rigid.map import FREE, Map
from arbridge.vision.pose.rigid.optimizer import move
from arbridge.vision.pose.rigid.surface import unit

_SAMPLES, _COARSE_SAMPLES = 1600, 400
_ANGLES = np.arange(20) * math.tau / 20
_DIRECTIONS = np.column_stack((np.cos(_ANGLES), np.sin(_ANGLES)))
_VIEWS, _ROLLS = 60, 12
_FIRST_KEPT, _KEPT = 40, 10
_MOST_KEYFRAMES, _MOST_LANDMARKS = 6, 48
_OUTLINE_SPREAD, _SURFACE_SPREAD = 0.012, 0.015
"""How far, in sizes, a mask's edge and a landmark lie from the true surface."""
_OUTSIDE_COST = 40.0
"""Of a keyframe in whose mask none of the shape lies."""
_SQUARE_ON_COST = 40.0
"""Times the squared sine of the angle at which the shape was taught: people show a thing's face."""
_SAME = 0.025


def spread_directions(count: int) -> np.ndarray:
    """Unit vectors, evenly over the sphere: a Fibonacci lattice."""
    heights, turns = 1 - (2 * np.arange(count) + 1) / count, np.arange(count) * math.pi * (3 - math.sqrt(5))
    return np.column_stack((np.sqrt(1 - heights**2) * np.cos(turns), np.sqrt(1 - heights**2) * np.sin(turns), heights))


class Registration:
    """`vertices` are about the shape's centre, and its longest extent is 1.

    Attributes
    ----------
    misfit
        The best guess's cost for each thing that it was fitted to: about 1 if the object has this shape.
    """

    def __init__(self, vertices: np.ndarray, faces: np.ndarray) -> None:
        self._samples, self._normals = _sample(vertices, faces)
        extreme = np.einsum("nj,dj->nd", vertices, spread_directions(300)).argmax(axis=0)
        self._corners = vertices[np.unique(extreme)]
        self._guesses = np.zeros((0, 13))
        self._turn, self.misfit = 0, math.inf

    @property
    def centre(self) -> np.ndarray:
        return self._guesses[0, 9:12]

    @property
    def rotation(self) -> np.ndarray:
        """From the shape's frame to the map's."""
        return rotation_of(self._guesses[0])

    @property
    def scale(self) -> float:
        """The shape's longest extent in the map's units."""
        return math.exp(self._guesses[0, 12])

    def surface(self) -> tuple[np.ndarray, np.ndarray]:
        """Points on the shape and their normals, in the map."""
        return _placed(self._guesses[0], self._samples), self._normals.dot(rotation_of(self._guesses[0]).T)

    def update(self, known: Map) -> None:
        """Fit the guesses to `known` as it is now, and put the best first."""
        keyframes, fresh = _spread_keyframes(known), not len(self._guesses)
        planes = np.vstack([_tangent_planes(known, k) for k in keyframes] + [_box_planes(known)] * (1 + len(keyframes)))
        spreads = known.covariances.trace(axis1=1, axis2=2) + _SURFACE_SPREAD**2
        sure = np.flatnonzero((known.kinds != FREE) & (spreads < (0.15 * known.radius) ** 2 + _SURFACE_SPREAD**2))
        sure = sure[:: len(sure) // _MOST_LANDMARKS + 1]
        landmarks = np.column_stack((known.points[sure], 1 / spreads[sure]))
        self._turn += 1
        if fresh or self._turn in _RESTARTS:
            self._guesses = np.vstack((self._guesses, self._first_guesses(known, planes)))
        coarse = np.ascontiguousarray(np.hstack((self._samples, self._normals))[:_COARSE_SAMPLES].T, np.float32)
        corners, axis = np.ascontiguousarray(self._corners.T, np.float32), known.cameras[0, 6:9]
        for _ in range(6 if len(self._guesses) > _KEPT else 2):
            normals, sides, costs = _linearise(self._guesses, corners, coarse, planes, landmarks)
            normals[:, 3:6, 3:6] += np.outer(axis, axis) * 25  # one view cannot tell near and small from far and large
            sides[:, 3:6] -= 25 * self._guesses[:, 9:12].dot(axis)[:, None] * axis
            steps = np.linalg.solve(normals + _DAMPING, sides[..., None])[..., 0]
            for guess, step in zip(self._guesses, steps, strict=True):
                move(guess, step)
            self._guesses[:, 12] += steps[:, 6]
        costs += [_OUTSIDE_COST * self._outside(known, keyframes[:3], guess) for guess in self._guesses]
        costs += _SQUARE_ON_COST * (1 - (axis.dot(self._guesses[:, :9].reshape(-1, 3, 3)) ** 2).max(axis=1))
        costs[0] *= 1 if fresh else 0.93  # so that the choice does not waver between equals
        self._keep_best(costs)
        self.misfit = float(costs.min()) / (len(planes) + len(landmarks))

    def restart(self) -> None:
        """The map has changed too much for the guesses to follow."""
        self._guesses = self._guesses[:0]

    def _first_guesses(self, known: Map, planes: np.ndarray) -> np.ndarray:
        """The orientations whose outline is most like the keyframes', each with the place and scale that suit it."""
        rotations = np.array(
            [
                about_z(roll).dot(looking_at(view))
                for view in spread_directions(_VIEWS)
                for roll in np.arange(_ROLLS) * math.tau / _ROLLS
            ]
        )
        rotations = np.vstack((rotations, rotation_of(known.cameras[0]).T @ _SQUARE_ON))
        planes = planes[:: len(planes) // 40 + 1]
        turned = np.einsum("pi,rij->rpj", planes[:, :3], rotations).astype(np.float32)
        supports = (turned @ self._corners.T.astype(np.float32)).max(axis=2)
        terms = np.concatenate((np.broadcast_to(planes[:, :3], turned.shape), supports[..., None]), axis=2)
        axis = np.append(known.cameras[0, 6:9], 0)
        normals = terms.transpose(0, 2, 1) @ terms + 0.05 * np.outer(axis, axis) + 1e-9 * np.eye(4)
        fits = np.linalg.solve(normals, terms.transpose(0, 2, 1) @ planes[:, 3:])
        misses = abs((terms @ fits)[..., 0] - planes[:, 3]).sum(axis=1)
        misses[-len(_SQUARE_ON) :] *= 0.6
        best = misses.argsort()[:_FIRST_KEPT]
        return np.column_stack((rotations[best].reshape(-1, 9), fits[best, :3, 0], np.log(fits[best, 3, 0].clip(0.05))))

    def _outside(self, known: Map, keyframes: list[int], guess: np.ndarray) -> float:
        """The shares of the shape that lie outside the keyframes' masks, summed. Planes are blind to hollows."""
        points, total = _placed(guess, self._samples[:150]), 0.0
        for k in keyframes:
            mask = known.keyframes[k].mask
            columns, rows = to_pixels(known.cameras[k], points).astype(np.int64).T
            total += 1 - np.count_nonzero(mask[rows.clip(0, len(mask) - 1), columns.clip(0, mask.shape[1] - 1)]) / len(
                points
            )
        return total

    def _keep_best(self, costs: np.ndarray) -> None:
        """Guesses that differ only by a symmetry of the shape count as one."""
        guesses = self._guesses[costs.argsort()]
        extents = np.array([_placed(guess, self._corners).dot(_PROBES).max(axis=0) for guess in guesses])
        alike = abs(extents - extents[:, None]).max(axis=2) < _SAME
        self._guesses = guesses[~np.tril(alike, -1).any(axis=1)][:_KEPT]


_SQUARE_ON = np.array(
    [
        about_z(roll).dot(looking_at(side + 1e-3))
        for side in np.vstack((np.eye(3), -np.eye(3)))
        for roll in np.arange(16) * math.tau / 16
    ]
)
_PROBES = spread_directions(24).T
_DAMPING = np.diag([300.0] * 3 + [100.0] * 4)
_RESTARTS = 4, 9


def _placed(guess: np.ndarray, points: np.ndarray) -> np.ndarray:
    return points.dot(rotation_of(guess).T * math.exp(guess[12])) + guess[9:12]


def _sample(vertices: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Points on the faces, by area, and their normals. A third lie on edges, where a box has its outline."""
    corners, random = vertices[faces], np.random.default_rng(0)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    taken, weights = random.choice(len(faces), _SAMPLES, p=areas / areas.sum()), random.exponential(size=(_SAMPLES, 3))
    weights[np.arange(0, _SAMPLES, 3), random.integers(0, 3, -(-_SAMPLES // 3))] = 0
    return np.einsum("nc,ncj->nj", weights / weights.sum(axis=1, keepdims=True), corners[taken]), unit(normals[taken])


def _spread_keyframes(known: Map) -> list[int]:
    """The first, the newest, and then each time the one that is farthest from those taken."""
    taken = sorted({0, int(known.serials[: known.count].argmax())})
    while len(taken) < min(known.count, _MOST_KEYFRAMES):
        taken.append(int(known.views.dot(known.views[taken].T).max(axis=1).argmin()))
    return taken


def _tangent_planes(known: Map, k: int) -> np.ndarray:
    """Planes through the keyframe's camera that touch its silhouette: the outward normal, and the offset."""
    camera = known.cameras[k]
    reach = ((known.silhouettes[k, :, :2] - camera[13:]).dot(_DIRECTIONS.T).max(axis=0) + 0.5) / camera[12]
    normals = unit(np.column_stack((_DIRECTIONS, -reach)))
    return np.column_stack((normals.dot(rotation_of(camera)), -normals.dot(camera[9:12])))


def _box_planes(known: Map) -> np.ndarray:
    """The same for the taught box, which also holds what the first mask has missed."""
    eye = -known.cameras[0, 9:12].dot(rotation_of(known.cameras[0]))
    normals = unit(np.cross(np.roll(known.box, -1, axis=0) - eye, known.box - eye))
    return np.column_stack((normals, normals.dot(eye)))


@kernel
def _linearise(
    guesses: np.ndarray, corners: np.ndarray, samples: np.ndarray, planes: np.ndarray, landmarks: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each guess the normal equations of a step in rotation, place and log scale, and the robust cost.

    `corners` is 3 × N and `samples` 6 × N, with their normals. A landmark's row ends in its weight.
    """
    normals, sides, costs = np.zeros((len(guesses), 7, 7)), np.zeros((len(guesses), 7)), np.zeros(len(guesses))
    own, row, point = np.empty(3, np.float32), np.empty(7), np.empty(3)
    for g in range(len(guesses)):
        guess, scale = guesses[g], math.exp(guesses[g, 12])
        for n in range(len(planes) + len(landmarks)):
            is_plane, m, least, best = n < len(planes), n - len(planes), np.float32(np.inf), 0
            for j in range(3):
                own[j] = 0.0
                for i in range(3):
                    own[j] += guess[3 * i + j] * (
                        planes[n, i] if is_plane else (landmarks[m, i] - guess[9 + i]) / scale
                    )
            x, y, z, points = own[0], own[1], own[2], corners if is_plane else samples
            for i in range(points.shape[1]):
                a, b, c = points[0, i], points[1, i], points[2, i]
                far = (
                    -(a * x + b * y + c * z) if is_plane else (a - x) * (a - x) + (b - y) * (b - y) + (c - z) * (c - z)
                )
                if far < least:
                    least, best = far, i
            miss, row[6] = planes[n, 3] if is_plane else 0.0, 0.0
            for j in range(3):
                point[j], row[3 + j] = 0.0, planes[n, j] if is_plane else 0.0
                for i in range(3):
                    point[j] += scale * guess[3 * j + i] * points[i, best]
                    row[3 + j] += 0.0 if is_plane else guess[3 * j + i] * samples[3 + i, best]
                miss += row[3 + j] * ((0.0 if is_plane else landmarks[m, j]) - point[j] - guess[9 + j])
                row[6] += row[3 + j] * point[j]
            for j in range(3):
                row[j] = point[(j + 1) % 3] * row[3 + (j + 2) % 3] - point[(j + 2) % 3] * row[3 + (j + 1) % 3]
            # A shape that reaches past the mask may be behind the hand; one that falls short has no such excuse.
            weight = (0.4 if miss < 0 else 1.0) / _OUTLINE_SPREAD**2 if is_plane else landmarks[m, 3]
            loss = 1 + weight * miss * miss / 4
            costs[g] += 4 * math.log(loss)
            for j in range(7):
                sides[g, j] += weight / loss * row[j] * miss
                for i in range(7):
                    normals[g, j, i] += weight / loss * row[j] * row[i]
    return normals, sides, costs
