"""From a homography to a pose, for a picture that may itself have been taken at a slant."""

from __future__ import annotations

import math

import cv2
import numpy as np

from arbridge.lens import ray
from arbridge.state import Lens, Vector

_EYE = np.eye(3)
_MAX_STRAIN = 0.03
"""How far the corners may lie from the best rigid pose's, as a share of the apparent size."""
_MAX_TILT = math.radians(72)
_EXPECTED_TURN = 0.15
"""Radians from one frame to the next; it weighs continuity against the pixels where two poses look alike."""
_PRIOR = np.array([0.03, 0.03, 0.08, 0.08, 0.15])
"""Standard deviations of the taught picture's stretch, shear and two keystones, and of the focal length."""
_TILT_BIN = 0.14


class Slant:
    """Learns how the taught picture is foreshortened, since nobody holds a card quite square to the camera.

    In any view of a plane, its two axes are at right angles and equally long (Zhang, 2000). The best view at each
    tilt is kept, and the rectification that makes this true of them all is found by least squares. The focal length is
    fitted along with it, so that a wrong one does not bend the card.
    """

    def __init__(self) -> None:
        self._views: dict[tuple[int, int], tuple[np.ndarray, float]] = {}
        self._target = np.zeros(5)
        self._shown = np.zeros(5)

    def rectifier(self) -> np.ndarray:
        """The homography from the true plane to the template, easing towards the latest estimate."""
        self._shown += 0.25 * (self._target - self._shown)
        stretch, shear, keystone_x, keystone_y, _ = self._shown.tolist()
        return np.array([[1 + stretch, shear, 0], [shear, 1 - stretch, 0], [keystone_x, keystone_y, 1]])

    def learn(self, homography: np.ndarray, normal: tuple[float, float], error: float) -> None:
        """Take a view: template to rays, the plane's normal there, and the corners' error as a share of the size."""
        key = round(normal[0] / _TILT_BIN), round(normal[1] / _TILT_BIN)
        distance = 1 / np.linalg.norm(homography[:2, :2], 2)
        doubt = 0.001 + 4 * error * (1 + 2 * distance * math.hypot(*normal))
        if key in self._views and doubt > 0.7 * self._views[key][1]:
            return
        self._views[key] = homography, doubt
        views, doubts = (np.array(column) for column in zip(*self._views.values(), strict=True))
        nudge = 1e-4
        strains = _strains(views, self._target + nudge * np.eye(6, 5, -1)) / np.tile(doubts, 2)
        weights = 1 / np.sqrt(1 + (strains[0] / 3) ** 2)
        jacobian = np.vstack([((strains[1:] - strains[0]) / nudge * weights).T, np.diag(1 / _PRIOR)])
        residual = np.concatenate([strains[0] * weights, self._target / _PRIOR])
        step = np.linalg.solve(jacobian.T @ jacobian, jacobian.T @ residual)
        self._target = np.clip(self._target - step, -5 * _PRIOR, 5 * _PRIOR)


def _strains(views: np.ndarray, guesses: np.ndarray) -> np.ndarray:
    """For each guess, how far every view's axes are from equally long, then from square."""
    stretch, shear, keystone_x, keystone_y, focal = guesses.T
    scale = np.ones((len(guesses), 1, 3))
    scale[:, 0, 2] += focal
    first = np.einsum("vij,jg->gvi", views, [1 + stretch, shear, keystone_x]) * scale
    second = np.einsum("vij,jg->gvi", views, [shear, 1 - stretch, keystone_y]) * scale
    a, b = (first * first).sum(axis=2), (second * second).sum(axis=2)
    return np.hstack([(a - b) / (a + b), 2 * (first * second).sum(axis=2) / (a + b)])


class Plane:
    """Poses of a flat thing whose template is `width` × `height`, the longer of which is 1."""

    def __init__(self, width: float, height: float) -> None:
        self.corners = np.array([[[-1, -1], [1, -1], [1, 1], [-1, 1]]]) * (width / 2, height / 2)
        self._longer = 0 if width >= height else 1
        self._slant = Slant()
        self._turn: np.ndarray | None = None

    def forget(self) -> None:
        """The next pose need not be near the last."""
        self._turn = None

    def pose(self, warp: np.ndarray, lens: Lens, noise: float) -> tuple[Vector, Vector] | None:
        """Any position and rotation vector that explain `warp` (template to pixels); `noise` is in pixels."""
        pixels = cv2.perspectiveTransform(self.corners, warp)[0]
        if not cv2.isContourConvex(pixels.astype(np.float32)):
            return None
        right, up = ray(lens, pixels[:, 0], pixels[:, 1])
        rays = np.column_stack([right, -up])  # OpenCV's axes: y down, z forward
        if not np.isfinite(rays).all():
            return None
        flatten = cv2.invert(self._slant.rectifier())[1]
        model = np.zeros((4, 3))
        model[:, :2] = cv2.perspectiveTransform(self.corners, flatten)[0] / math.hypot(*flatten[:2, self._longer])
        _, turns, places, errors = cv2.solvePnPGeneric(model, rays, _EYE, None, flags=cv2.SOLVEPNP_IPPE)
        if not turns:
            return None
        # A plane tilted one way looks much like one tilted the other; only perspective and continuity tell them apart.
        doubt = max(2 * noise / lens.fx, float(errors.min()))
        costs = [(error / doubt) ** 2 + self._surprise(turn) for error, turn in zip(errors.flat, turns, strict=True)]
        best = costs.index(min(costs))
        stop = cv2.TERM_CRITERIA_COUNT, 3, 0.0
        turn, place = cv2.solvePnPRefineVVS(model, rays, _EYE, None, turns[best], places[best], stop)
        matrix = cv2.Rodrigues(turn)[0]
        x, y, z = place.ravel().tolist()
        posed = model @ matrix.T + (x, y, z)
        strain = np.linalg.norm(posed[:, :2] / posed[:, 2:] - rays) / 2 * z
        normal_x, normal_y, normal_z = matrix[:, 2].tolist()
        facing = (normal_x * x + normal_y * y + normal_z * z) / math.hypot(x, y, z)
        if not (z > 0 and strain < _MAX_STRAIN and facing > math.cos(_MAX_TILT)):
            return None
        self._turn = matrix
        homography = cv2.getPerspectiveTransform(self.corners[0].astype(np.float32), rays.astype(np.float32))
        self._slant.learn(homography, (normal_x, normal_y), noise / lens.fx * z)
        about_x, about_y, about_z = turn.ravel().tolist()
        return (x, -y, -z), (about_x, -about_y, -about_z)

    def _surprise(self, turn: np.ndarray) -> float:
        if self._turn is None:
            return 0.0
        change = float(np.linalg.norm(cv2.Rodrigues(turn)[0][:, 2] - self._turn[:, 2]))
        return min((change / _EXPECTED_TURN) ** 2, 4.0)
