"""Find a stick of unknown colours in a box: the line across the box about which edges are most symmetric."""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

from arbridge.state import Box
from arbridge.vision.jit import kernel

SECTIONS = 48
_ROWS_A_SECTION = 4
_ROUGH_SIDE, _FINE_SIDE = 200, 400
"""The most samples along the box's longer side, in the search over all lines and in its refinement."""
_REFINED = 4
_FATTEST = 0.25
"""The largest radius tried, over the length: solids must be found as fat, so that they can be refused."""
_FAINT = 18.0
_WIDENING, _JUMP = 0.18, 1.3
"""What it costs for the radius to change between two sections: for each sample, and at most."""
_HUE = 2.5
"""How much more a change of hue counts than one of brightness, which shading and gleams also make."""
_ASYMMETRY = 0.8
"""What is left of an edge's strength one sample away from it."""
_STOUT = 0.09
"""The radius of the fattest stick, over its length."""
_OUTERMOST = 0.05
"""The bonus for log radius, which favours a stick's outline over stripes and gleams on it."""


@dataclass(frozen=True)
class Axis:
    """A line across a box, in pixels, and the radius and strength of edge (0 to 1) at each of its `SECTIONS`."""

    score: float
    angle: float
    offset: float
    start: np.ndarray
    end: np.ndarray
    radii: np.ndarray
    strengths: np.ndarray

    def points(self, across: np.ndarray) -> np.ndarray:
        """Pixels at distances `across` from each section: the last two dimensions are sections, and x and y."""
        shares = (np.arange(SECTIONS)[:, None] + 0.5) / SECTIONS
        normal = np.array([-math.sin(self.angle), math.cos(self.angle)])
        return self.start + shares * (self.end - self.start) + across[..., None] * normal


def find_axis(frame: np.ndarray, box: Box, mask: np.ndarray) -> Axis:
    """`mask` is a first guess at the object, which may be poor."""
    _, _, w, h = box
    picture = _Patch(frame, box, mask, _ROUGH_SIDE)
    rough = [
        picture.best_line(angle, 0.0, _farthest(w, h), _coverage(angle, w, h))
        for angle in np.radians(np.arange(0, 180, 1.0))
        if _coverage(angle, w, h) > 0.6
    ]
    leaders: list[Axis] = []
    for axis in sorted(rough, key=lambda axis: -axis.score):
        if len(leaders) < _REFINED and all(abs(math.sin(axis.angle - other.angle)) > 0.025 for other in leaders):
            leaders.append(axis)
    fine, reach = _Patch(frame, box, mask, _FINE_SIDE), 2.5 / picture.scale
    lines = (
        fine.best_line(axis.angle + turn, axis.offset, reach, _coverage(axis.angle, w, h))
        for axis in leaders
        for turn in np.radians(np.linspace(-1, 1, 9))
    )
    return max(lines, key=lambda axis: axis.score)


def _farthest(w: float, h: float) -> float:
    """How far from the box's centre the line may pass."""
    return 0.06 * (w + h)


def _chord(angle: float, w: float, h: float) -> float:
    return min(w / (abs(math.cos(angle)) + 1e-9), h / (abs(math.sin(angle)) + 1e-9))


def _coverage(angle: float, w: float, h: float) -> float:
    """How nearly a stick at that angle could be what the box was drawn round."""
    length, slack = _chord(angle, w, h), 0.22 * max(w, h)
    return min(
        (length * abs(math.cos(angle)) + slack) / w, (length * abs(math.sin(angle)) + slack) / h, length / max(w, h), 1
    )


def _elongation(mask: np.ndarray) -> float:
    moments = cv2.moments(np.ascontiguousarray(mask), binaryImage=True)
    short, long = np.linalg.eigvalsh([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]])
    return math.sqrt(max(long, 0) / max(short, 1))


class _Patch:
    """The box and its surroundings, shrunk, with the mask as a fourth channel."""

    def __init__(self, frame: np.ndarray, box: Box, mask: np.ndarray, side: int) -> None:
        x, y, w, h = self._box = box
        self.scale, margin = min(side / max(w, h), 1.5), 0.4 * max(w, h)
        left, top = max(int(x - margin), 0), max(int(y - margin), 0)
        there = np.s_[top : int(y + h + margin), left : int(x + w + margin)]
        method = cv2.INTER_AREA if self.scale < 1 else cv2.INTER_LINEAR
        both = np.dstack([frame[there], np.where(mask[there] > 0, 255, 0).astype(np.uint8)])
        self._pixels = cv2.resize(both, None, fx=self.scale, fy=self.scale, interpolation=method)
        # A mask that is slender has found the stick; any other may well be the background.
        slender = _elongation(both[..., 3]) > 4
        self._trust = np.float32((0.2 if slender else 0.1) / 255)
        self._corner = np.array([left, top])

    def best_line(self, angle: float, offset: float, reach: float, prior: float) -> Axis:
        """The best line at `angle` within `reach` of `offset` from the box's centre."""
        x, y, w, h = self._box
        along, normal = np.array([math.cos(angle), math.sin(angle)]), np.array([-math.sin(angle), math.cos(angle)])
        centre, length = np.array([x + w / 2, y + h / 2]) + offset * normal, _chord(angle, w, h)
        fattest = min(_FATTEST * length, 0.6 * min(w, h) + 1)
        radii, shifts = int(fattest * self.scale) + 2, int(reach * self.scale) + 1
        half, rows = radii + shifts + 4, SECTIONS * _ROWS_A_SECTION
        down = along * length * self.scale / rows
        origin = (centre - self._corner) * self.scale - 0.5 - half * normal - (rows - 1) / 2 * down
        flags, size = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (2 * half + 1, rows)
        turned = cv2.warpAffine(
            self._pixels, np.column_stack([normal, down, origin]), size, flags=flags, borderMode=cv2.BORDER_REPLICATE
        )
        sections = cv2.resize(turned.astype(np.float32), (size[0], SECTIONS), interpolation=cv2.INTER_AREA)
        change = cv2.Sobel(sections[..., :3], cv2.CV_32F, 1, 0, ksize=1)
        power, grey = np.einsum("ijk,ijk->ij", change, change), np.einsum("ijk->ij", change) ** 2 / 3
        gradient = np.sqrt(0.7 * grey + _HUE**2 * np.maximum(power - grey, 0))
        crest = gradient / np.maximum(cv2.dilate(gradient, np.ones((1, 3))), 1e-3)
        strength = crest * gradient / (gradient + _FAINT)
        strength = np.maximum(strength, _ASYMMETRY * cv2.dilate(strength, np.ones((1, 3))))
        path = np.empty((SECTIONS, 2))
        widths = np.log(np.arange(1, radii + 1) / (_STOUT * length * self.scale))
        widths *= np.where(widths < 0, _OUTERMOST, -3 * _OUTERMOST)
        score, shift = _symmetric_outline(strength, sections[..., 3] * self._trust, shifts, widths, path)
        shift /= self.scale
        centre += shift * normal
        score -= 0.35 * (1 - prior) + 0.1 * ((offset + shift) / _farthest(w, h)) ** 2
        ends = centre - along * length / 2, centre + along * length / 2
        return Axis(score, angle, offset + shift, *ends, path[:, 0] / self.scale, path[:, 1])


@kernel
def _symmetric_outline(
    strength: np.ndarray, mask: np.ndarray, shifts: int, widths: np.ndarray, path: np.ndarray
) -> tuple[float, float]:
    """The Viterbi path of radii for each centre column, in half columns; the best goes in `path`, with its strengths.

    It returns that path's mean score, and its centre from the middle column.
    """
    radii, sections, middle = len(widths), len(strength), strength.shape[1] // 2
    totals, came = np.empty((sections + 1, radii)), np.empty((sections, radii), np.int64)
    best, best_shift = -np.inf, 0.0
    for twice in range(-2 * shifts, 2 * shifts + 1):
        left, right = middle + twice // 2 - 1, middle + (twice + 1) // 2 + 1
        totals[0, :], leader = 0.0, 0
        for i in range(sections):
            jump, next_leader = totals[i, leader] - _JUMP, 0
            for r in range(radii):
                top, source = jump, leader
                for k in range(max(r - 2, 0), min(r + 3, radii)):
                    if totals[i, k] - _WIDENING * abs(k - r) > top:
                        top, source = totals[i, k] - _WIDENING * abs(k - r), k
                one, other, inner = strength[i, left - r], strength[i, right + r], r * 2 // 3
                within = min(mask[i, left - inner], mask[i, right + inner])
                beyond = min(mask[i, left - r - 2], mask[i, right + r + 2])
                gain = 0.7 * min(one, other) + 0.15 * (one + other) + within - 1.5 * beyond + widths[r]
                totals[i + 1, r], came[i, r] = top + gain, source
                next_leader = r if totals[i + 1, r] > totals[i + 1, next_leader] else next_leader
            leader = next_leader
        if totals[sections, leader] > best:
            best, best_shift = totals[sections, leader], twice / 2
            for i in range(sections - 1, -1, -1):
                path[i, 0] = leader + (right - left) / 2
                path[i, 1] = min(strength[i, left - leader], strength[i, right + leader])
                leader = came[i, leader]
    return best / sections, best_shift
