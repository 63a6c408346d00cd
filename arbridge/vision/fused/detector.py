"""A linear filter that scores 1 on the object and at most 0 on everything else that it has seen."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from arbridge.vision.fused.features import CHANNELS
from arbridge.vision.fused.knobs import k
from arbridge.vision.jit import kernel


@dataclass(slots=True)
class _Sample:
    cells: np.ndarray
    wanted: np.ndarray
    norms: np.ndarray
    duals: np.ndarray
    share: float
    born: int


class Detector:
    """Ridge regression on the object, a hinge on the rest, over a memory of windows; solved by dual coordinate descent."""

    def __init__(self, columns: int, rows: int) -> None:
        across, down = (np.linspace(-1, 1, n) * (n - 1) / (n - 2) for n in (columns, rows))
        reach = (abs(across) ** 3 + abs(down[:, None]) ** 3) ** (1 / 3)
        self.focus = (1 / (1 + (reach / k("fr", 1.2)) ** k("fp", 6))).astype(np.float32)
        self._focus = np.repeat(self.focus, CHANNELS, axis=1)
        self.weights = np.zeros_like(self._focus)
        self._taught: list[_Sample] = []
        self._seen: list[_Sample] = []
        self._others: list[_Sample] = []
        self._turn = 0
        self.scale = 1.0

    def _sample(self, cells: np.ndarray, place: tuple[float, float] | None, share: float, born: int = 0) -> _Sample:
        flat = cells.reshape(len(cells), -1)
        norms = _norms(cells, self.focus)
        wanted = np.zeros_like(norms)
        if place is not None:
            _peak(wanted, place[0], place[1], k("sigma", 0.7))
        return _Sample(flat, wanted, norms, np.zeros_like(norms), share, born)

    def teach(self, windows: list[tuple[np.ndarray, tuple[float, float]]]) -> None:
        self._taught = [self._sample(cells, place, k("first", 1.3) / len(windows)) for cells, place in windows]
        first = self._taught[0]
        self.scale = float(first.norms.flat[first.wanted.argmax()]) + 1e-3
        for _ in range(8):
            for sample in self._taught:
                self._fit(sample)

    def learn(self, cells: np.ndarray, place: tuple[float, float], rate: float, age: int) -> None:
        for sample in self._seen:
            sample.share *= 1 - rate
        if len(self._seen) >= k("memory", 24):
            shares = [a.share + b.share for a, b in zip(self._seen, self._seen[1:], strict=False)]
            at = shares.index(min(shares))
            keep, drop = (at, at + 1) if self._seen[at].share > self._seen[at + 1].share else (at + 1, at)
            self._seen[keep].share = shares[at]
            self._forget(self._seen.pop(drop))
        self._seen.append(self._sample(cells, place, rate, age))
        self._fit(self._seen[-1])

    def reject(self, cells: np.ndarray, age: int) -> None:
        if len(self._others) >= k("others", 8):
            at = min(range(len(self._others)), key=lambda i: -self._others[i].duals.sum())
            self._forget(self._others.pop(at))
        self._others.append(self._sample(cells, None, k("oshare", 0.05), age))
        self._fit(self._others[-1])

    def forget_since(self, age: int) -> None:
        for samples in (self._seen, self._others):
            while samples and samples[-1].born > age:
                self._forget(samples.pop())
        for sample in self._taught[:2] + self._seen[-2:]:
            self._fit(sample)

    def rehearse(self, count: int) -> None:
        samples = self._taught + self._seen + self._others
        for _ in range(count):
            self._turn += 1
            self._fit(samples[int(self._turn * 0.6180339887 % 1 * len(samples))])

    def _fit(self, sample: _Sample) -> None:
        slack = self.scale / (k("C", 1.6) * max(sample.share, 1e-4))
        _descend(
            sample.cells,
            sample.wanted,
            sample.norms,
            sample.duals,
            slack,
            k("pos", 4.2), k("eps", 0.013),
            self._focus,
            self.weights,
            False,
        )

    def _forget(self, sample: _Sample) -> None:
        _descend(sample.cells, sample.wanted, sample.norms, sample.duals, 1.0, 1.0, 0.0, self._focus, self.weights, True)


@kernel
def _score(cells: np.ndarray, weights: np.ndarray, y: int, x: int) -> float:
    total = np.float32(0)
    start = np.uint64(x * CHANNELS)
    for row in range(np.uint64(weights.shape[0])):
        line = np.uint64(y) + row
        for i in range(np.uint64(weights.shape[1])):
            total += weights[row, i] * cells[line, start + i]
    return total


def respond(cells: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return _respond(cells.reshape(len(cells), -1), weights)


@kernel
def _respond(cells: np.ndarray, weights: np.ndarray) -> np.ndarray:
    rows, columns = cells.shape[0] - weights.shape[0] + 1, (cells.shape[1] - weights.shape[1]) // CHANNELS + 1
    response = np.empty((rows, columns), np.float32)
    u = np.uint64
    for y in range(rows):
        for x in range(columns % 4):
            response[y, x] = _score(cells, weights, y, x)
        for x in range(columns % 4, columns, 4):  # four at once share each load of the weights
            a = b = c = d = np.float32(0)
            for row in range(u(weights.shape[0])):
                line, start = u(y) + row, u(x * CHANNELS)
                for i in range(u(weights.shape[1])):
                    weight, at = weights[row, i], start + i
                    a += weight * cells[line, at]
                    b += weight * cells[line, at + u(CHANNELS)]
                    c += weight * cells[line, at + u(2 * CHANNELS)]
                    d += weight * cells[line, at + u(3 * CHANNELS)]
            response[y, x], response[y, x + 1], response[y, x + 2], response[y, x + 3] = a, b, c, d
    return response


@kernel
def _norms(cells: np.ndarray, focus: np.ndarray) -> np.ndarray:
    height, width, _ = cells.shape
    energy = np.empty((height, width), np.float32)
    for y in range(height):
        for x in range(width):
            total = np.float32(0)
            for c in range(CHANNELS):
                total += cells[y, x, c] * cells[y, x, c]
            energy[y, x] = total
    norms = np.zeros((height - focus.shape[0] + 1, width - focus.shape[1] + 1), np.float32)
    for y in range(norms.shape[0]):
        for v in range(focus.shape[0]):
            for u in range(focus.shape[1]):
                weight = focus[v, u]
                for x in range(np.uint64(norms.shape[1])):
                    norms[y, x] += weight * energy[y + v, x + np.uint64(u)]
    return norms


@kernel
def _peak(wanted: np.ndarray, x: float, y: float, sigma: float) -> None:
    for v in range(max(int(y) - 3, 0), min(int(y) + 5, wanted.shape[0])):
        for u in range(max(int(x) - 3, 0), min(int(x) + 5, wanted.shape[1])):
            value = np.exp(-((u - x) ** 2 + (v - y) ** 2) / (2 * sigma * sigma))
            wanted[v, u] = value if value > 0.02 else 0


@kernel
def _descend(
    cells: np.ndarray,
    wanted: np.ndarray,
    norms: np.ndarray,
    duals: np.ndarray,
    slack: float,
    emphasis: float,
    margin: float,
    focus: np.ndarray,
    weights: np.ndarray,
    forget: bool,
) -> None:
    rows, columns = wanted.shape
    count = rows * columns
    for turn in range(count):
        y, x = divmod(turn * 7919 % count, columns)
        dual = duals[y, x]
        if forget:
            step = -dual
        else:
            give = slack / (1 + emphasis * wanted[y, x])
            step = (max(wanted[y, x], margin) - _score(cells, weights, y, x) - give * dual) / (norms[y, x] + give)
            if wanted[y, x] == 0:
                step = min(step, -dual)
        if step == 0:
            continue
        amount = np.float32(step)
        duals[y, x] += amount
        start = np.uint64(x * CHANNELS)
        for row in range(np.uint64(weights.shape[0])):
            line = np.uint64(y) + row
            for i in range(np.uint64(weights.shape[1])):
                weights[row, i] += amount * focus[row, i] * cells[line, start + i]
