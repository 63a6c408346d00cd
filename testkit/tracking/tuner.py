"""A (1+1) evolution strategy over the tuned parameters of `fused`."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from arbridge.vision.fused.parameters import Parameters

_MUTATED = 4
_STEP = 0.2
"""So many parameters change in a trial, each by a factor whose logarithm has this standard deviation."""


class Trial(NamedTuple):
    """A set of changes, its mean score, and whether it is the best so far."""

    changes: dict[str, float]
    score: float
    accepted: bool


def search(
    evaluate: Callable[[dict[str, float]], Sequence[float]], seed: int, prefixes: Sequence[str] = ("",)
) -> Iterator[Trial]:
    """Trials without end, the defaults first. `evaluate` gives a score for each clip, and higher is better.

    Tracking is chaotic: any change flips some clip between held and lost. So a trial is accepted only if its mean gain
    exceeds that gain's standard error over the clips, which one lucky clip cannot bring about.
    """
    free = [each for each in Parameters() if each.origin == "tuned" and each.name.startswith(tuple(prefixes))]
    if not free:
        raise SystemExit(f"no tuned parameter's name starts with {' or '.join(prefixes)}")
    rng, best, scores = np.random.default_rng(seed), {}, np.array(evaluate({}))
    yield Trial(best, float(scores.mean()), True)
    while True:
        changes = dict(best)
        for index in rng.permutation(len(free))[:_MUTATED]:
            each = free[index]
            value = best.get(each.name, each.value) * math.exp(rng.normal(0, _STEP))
            changes[each.name] = min(max(float(f"{value:.3g}"), each.low), each.high)
        tried = np.array(evaluate(changes))
        gains = tried - scores
        error = gains.std(ddof=1) / math.sqrt(len(gains)) if len(gains) > 1 else 0.0
        accepted = bool(gains.mean() > error + 1e-9)
        if accepted:
            best, scores = changes, tried
        yield Trial(changes, float(tried.mean()), accepted)
