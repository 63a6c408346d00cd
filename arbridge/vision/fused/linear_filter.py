"""A linear filter that scores 1 on the object, and at most 0 on everything else that it has seen."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from arbridge.vision.fused.features import CHANNELS
from arbridge.vision.fused.parameters import FilterParameters
from arbridge.vision.jit import kernel

Peak = tuple[float, float]
"""Where in a window's response the object is: column and row."""

_GOLDEN = 0.6180339887


@dataclass(slots=True)
class _TrainingWindow:
    cells: np.ndarray
    wanted: np.ndarray
    norms: np.ndarray
    duals: np.ndarray
    share: float
    age: int


class LinearFilter:
    """Ridge regression on the object and a squared hinge elsewhere, over a memory of windows.

    It is solved by dual coordinate descent (Hsieh et al., 2008), one window at a time. The weights are always the sum
    of every remembered patch times its dual variable, so a window can be forgotten exactly. Working on real patches,
    not in the Fourier domain, leaves no boundary effect and lets one filter scan a window of any size.

    Parameters
    ----------
    columns, rows
        The filter's size in cells: the object's, and one more on each side.
    taught
        Windows of cells that are never forgotten, each with the object's place.
    """

    def __init__(
        self, columns: int, rows: int, taught: Sequence[tuple[np.ndarray, Peak]], parameters: FilterParameters
    ) -> None:
        self._p = p = parameters
        across, down = (np.linspace(-1, 1, n) * (n - 1) / (n - 2) for n in (columns, rows))
        reach = (abs(across) ** 3 + abs(down[:, None]) ** 3) ** (1 / 3)
        self._focus = np.repeat(1 / (1 + (reach / p.focus) ** 6), CHANNELS, axis=1).astype(np.float32)
        self.weights = np.zeros_like(self._focus)
        self._taught = [self._window(cells, peak, p.taught_share / len(taught), 0) for cells, peak in taught]
        self._seen: list[_TrainingWindow] = []
        self._distractors: list[_TrainingWindow] = []
        self._energy = float(self._taught[0].norms.flat[self._taught[0].wanted.argmax()]) + 1e-3
        self._revisits = 0
        for window in self._taught * p.teaching_passes:
            self._fit(window)

    def learn(self, cells: np.ndarray, peak: Peak, rate: float, age: int) -> None:
        """Remember a window. In a full memory the two lightest neighbours in time become one, so the past thins out."""
        for window in self._seen:
            window.share *= 1 - rate
        if len(self._seen) >= self._p.most_windows:
            shares = [earlier.share + later.share for earlier, later in pairwise(self._seen)]
            at = shares.index(min(shares))
            self._forget(self._seen.pop(at + (self._seen[at].share > self._seen[at + 1].share)))
            self._seen[at].share = shares[at]
        self._seen.append(self._window(cells, peak, rate, age))
        self._fit(self._seen[-1])

    def reject(self, cells: np.ndarray, age: int) -> None:
        """Remember a window that does not show the object, in place of the one that mattered least."""
        if len(self._distractors) >= self._p.most_distractors:
            self._forget(self._distractors.pop(int(np.argmax([window.duals.sum() for window in self._distractors]))))
        self._distractors.append(self._window(cells, None, self._p.distractor_share, age))
        self._fit(self._distractors[-1])

    def revisit(self) -> None:
        """Go over one remembered window again."""
        windows = self._taught + self._seen + self._distractors
        self._revisits += 1
        self._fit(windows[int(self._revisits * _GOLDEN % 1 * len(windows))])

    def forget_since(self, age: int) -> None:
        for windows in (self._seen, self._distractors):
            while windows and windows[-1].age > age:
                self._forget(windows.pop())
        for window in self._taught[:2] + self._seen[-2:]:
            self._fit(window)

    def _window(self, cells: np.ndarray, peak: Peak | None, share: float, age: int) -> _TrainingWindow:
        norms = _norms(cells, self._focus)
        wanted = np.zeros_like(norms)
        if peak is not None:
            _draw_peak(wanted, float(peak[0]), float(peak[1]), self._p.peak_width)
        return _TrainingWindow(cells.reshape(len(cells), -1), wanted, norms, np.zeros_like(norms), share, age)

    def _fit(self, window: _TrainingWindow) -> None:
        self._descend(window, self._energy / (self._p.cost * max(window.share, 1e-4)))

    def _forget(self, window: _TrainingWindow) -> None:
        self._descend(window, 0.0)

    def _descend(self, window: _TrainingWindow, slack: float) -> None:
        _descend(
            window.cells, window.wanted, window.norms, window.duals, slack, self._p.emphasis, self._focus, self.weights
        )


def respond(cells: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The filter's score at every place where it lies wholly on `cells`."""
    return _respond(cells.reshape(len(cells), -1), weights)


# Indices below are unsigned because numba would otherwise check each for being negative, and not vectorise.


@kernel
def _score(cells: np.ndarray, weights: np.ndarray, y: int, x: int) -> np.float32:
    u = np.uint64
    total = np.float32(0)
    for row in range(u(weights.shape[0])):
        line, start = u(y) + u(row), u(x * CHANNELS)
        for i in range(u(weights.shape[1])):
            total += weights[row, i] * cells[line, start + u(i)]
    return total


@kernel
def _respond(cells: np.ndarray, weights: np.ndarray) -> np.ndarray:
    u = np.uint64
    rows, columns = cells.shape[0] - weights.shape[0] + 1, (cells.shape[1] - weights.shape[1]) // CHANNELS + 1
    response = np.empty((rows, columns), np.float32)
    for y in range(rows):
        for x in range(columns % 4):
            response[y, x] = _score(cells, weights, y, x)
        for x in range(columns % 4, columns, 4):  # four places at once share each load of the weights
            a = b = c = d = np.float32(0)
            for row in range(u(weights.shape[0])):
                line, start = u(y) + u(row), u(x * CHANNELS)
                for i in range(u(weights.shape[1])):
                    weight, at = weights[row, i], start + u(i)
                    a += weight * cells[line, at]
                    b += weight * cells[line, at + u(CHANNELS)]
                    c += weight * cells[line, at + u(2 * CHANNELS)]
                    d += weight * cells[line, at + u(3 * CHANNELS)]
            response[y, x], response[y, x + 1], response[y, x + 2], response[y, x + 3] = a, b, c, d
    return response


@kernel
def _norms(cells: np.ndarray, focus: np.ndarray) -> np.ndarray:
    """Each patch's squared length, weighed by `focus`."""
    height, width, _ = cells.shape
    rows, columns = focus.shape[0], focus.shape[1] // CHANNELS
    energy = np.empty((height, width), np.float32)
    for y in range(height):
        for x in range(width):
            total = np.float32(0)
            for c in range(CHANNELS):
                total += cells[y, x, c] * cells[y, x, c]
            energy[y, x] = total
    norms = np.zeros((height - rows + 1, width - columns + 1), np.float32)
    for y in range(norms.shape[0]):
        for row in range(rows):
            for column in range(columns):
                weight, line = focus[row, column * CHANNELS], energy[y + row, column:]
                for x in range(norms.shape[1]):
                    norms[y, x] += weight * line[x]
    return norms


@kernel
def _draw_peak(wanted: np.ndarray, x: float, y: float, width: float) -> None:
    for row in range(max(int(y) - 3, 0), min(int(y) + 5, wanted.shape[0])):
        for column in range(max(int(x) - 3, 0), min(int(x) + 5, wanted.shape[1])):
            value = np.exp(-((column - x) ** 2 + (row - y) ** 2) / (2 * width * width))
            wanted[row, column] = value if value > 0.02 else 0


@kernel
def _descend(
    cells: np.ndarray,
    wanted: np.ndarray,
    norms: np.ndarray,
    duals: np.ndarray,
    slack: float,
    emphasis: float,
    focus: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Move each of a window's dual variables, and the weights with it, to its optimum; with no `slack`, to zero."""
    u = np.uint64
    rows, columns = wanted.shape
    for turn in range(rows * columns):
        y, x = divmod(turn * 7919 % (rows * columns), columns)  # neighbours are too alike to take in order
        step = -duals[y, x]
        if slack:
            give = slack / (1 + emphasis * wanted[y, x])
            best = (wanted[y, x] - _score(cells, weights, y, x) - give * duals[y, x]) / (norms[y, x] + give)
            step = best if wanted[y, x] else min(best, step)
        if step:
            amount = np.float32(step)
            duals[y, x] += amount
            for row in range(u(weights.shape[0])):
                line, start = u(y) + u(row), u(x * CHANNELS)
                for i in range(u(weights.shape[1])):
                    weights[row, i] += amount * focus[row, i] * cells[line, start + u(i)]
