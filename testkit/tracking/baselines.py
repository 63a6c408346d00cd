"""The two trackers that the colour-distance paper compares itself with. Each is called once a frame for its box."""

import cv2
import numpy as np

from arbridge.state import Box

_GRID = 48
"""Both sample their box on a square grid of this side."""
_Y, _X = (np.indices((_GRID, _GRID)) + 0.5) / _GRID - 0.5
"""Each sample's place in the box, from −½ to ½."""


def _sample(picture: np.ndarray, image_from_box: np.ndarray) -> np.ndarray:
    x, y, _ = np.tensordot(image_from_box, [_X, _Y, np.ones_like(_X)], 1).astype(np.float32) - 0.5
    return cv2.remap(picture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _matrix(box: Box) -> np.ndarray:
    x, y, w, h = box
    return np.array([[w, 0, x + w / 2], [0, h, y + h / 2], [0, 0, 1.0]])


def _box(image_from_box: np.ndarray) -> Box:
    size = abs(image_from_box[:2, :2]).sum(axis=1)
    x, y, w, h = *(image_from_box[:2, 2] - size / 2), *size
    return x, y, w, h


class MeanShift:
    """Comaniciu, Ramesh and Meer's tracker: a 16³ RGB histogram under an Epanechnikov kernel, at a fixed size."""

    _KERNEL = np.maximum(1 - 4 * (_X**2 + _Y**2), 0)

    def __init__(self, frame: np.ndarray, box: Box) -> None:
        self._place = _matrix(box)
        self._target = self._histogram(self._bins(frame))

    def __call__(self, frame: np.ndarray) -> Box:
        for _ in range(20):
            bins = self._bins(frame)
            weights = np.sqrt(self._target[bins] / (self._histogram(bins)[bins] + 1e-12)) * (self._KERNEL > 0)
            if not weights.any():
                break
            shift = self._place[:2, :2] @ [np.average(_X, weights=weights), np.average(_Y, weights=weights)]
            self._place[:2, 2] += shift
            if np.hypot(*shift) < 0.2:
                break
        return _box(self._place)

    def _bins(self, frame: np.ndarray) -> np.ndarray:
        return (_sample(frame, self._place) >> 4) @ np.array([256, 16, 1])

    def _histogram(self, bins: np.ndarray) -> np.ndarray:
        return np.bincount(bins.ravel(), self._KERNEL.ravel(), 16**3) / self._KERNEL.sum()


class GradientMatching:
    """Normalised gradient matching: an affine warp fitted by the inverse compositional algorithm, coarse to fine.

    It follows the colour-distance paper's description of Zhu, Zhang, Chen and Wang's tracker.
    """

    _LEVELS = ((3.0, [2, 5]), (1.5, [0, 1, 2, 3, 4, 5]))
    """The blur in samples, and which of the warp's entries are fitted: the shift alone, then all."""

    def __init__(self, frame: np.ndarray, box: Box) -> None:
        self._warp = _matrix(box)
        self._templates = []
        for blur, free in self._LEVELS:
            template = self._gradients(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), blur)
            down, across = np.gradient(template, 1 / _GRID, axis=(1, 2))
            slopes = np.stack([slope * lever for slope in (across, down) for lever in (_X, _Y, 1)])
            self._templates.append((template, np.linalg.pinv(slopes.reshape(6, -1)[free].T)))

    def __call__(self, frame: np.ndarray) -> Box:
        grey = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
        for (blur, free), (template, solver) in zip(self._LEVELS, self._templates, strict=True):
            for _ in range(15):
                step = np.zeros(9)
                step[free] = solver @ (self._gradients(grey, blur) - template).ravel()
                self._warp = self._warp @ np.linalg.inv(np.eye(3) + step.reshape(3, 3))
                if abs(step).max() < 1e-3:
                    break
        return _box(self._warp)

    def _gradients(self, grey: np.ndarray, blur: float) -> np.ndarray:
        gradients = np.array(np.gradient(cv2.GaussianBlur(_sample(grey, self._warp).astype(float), (0, 0), blur)))
        length = np.hypot(*gradients)
        return gradients / (length + length.mean() + 1e-9)
