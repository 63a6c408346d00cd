"""The fused method: how its objects share a frame, its pixels and the time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from arbridge.state import Box, Presence
from arbridge.vision.fused.company import Company
from arbridge.vision.fused.follower import FusedFollower
from arbridge.vision.fused.light import Light
from arbridge.vision.fused.model import Example
from arbridge.vision.fused.palette import affinity
from arbridge.vision.fused.pose import Pose
from arbridge.vision.fused.scene import Scene
from arbridge.vision.fused.stage import stage
from arbridge.vision.method import NO_PLACEMENTS, Method, Placement
from arbridge.vision.view import View

_MOST_VIEWS = 8
_CLEARLY = 0.03


class FusedMethod(Method[FusedFollower]):
    """Each frame, one lost object is searched for and one held object gets its upkeep, each in turn."""

    def __init__(self) -> None:
        self._turn = 0

    def study(self, frame: np.ndarray, box: Box, mask: np.ndarray) -> FusedFollower:
        scene = Scene(frame)
        return FusedFollower([Example(scene, Light(scene, box).gain, Pose.of(box), mask)])

    def recall(self, views: Sequence[View]) -> FusedFollower:
        """Of many views, a few evenly spread ones are learnt."""
        examples = [stage(view, seed) for seed, view in enumerate(views[:: -(-len(views) // _MOST_VIEWS)])]
        follower = FusedFollower(examples)
        follower.lose(max(examples[0].pose.width, examples[0].pose.height) / min(max(views[0].share, 0.005), 1.0))
        return follower

    def step(
        self,
        frame: np.ndarray,
        tracks: Mapping[str, FusedFollower],
        *,
        learn: bool,
        placed: Mapping[str, Placement] = NO_PLACEMENTS,
    ) -> None:
        if not tracks:
            return
        self._turn += 1
        scene = Scene(frame)
        lost = [follower for follower in tracks.values() if follower.seen.state is Presence.LOST]
        present = [follower for follower in tracks.values() if follower.seen.state is not Presence.LOST]
        spare = present[self._turn % len(present)] if present else None
        order = sorted(present, key=lambda follower: (follower.missing, -follower.belief))  # the surest claims first
        if lost:
            order.append(lost.pop(self._turn % len(lost)))
        company = Company(scene, (follower.seen for follower in order))
        for follower in order:
            company.call(follower.seen)
            follower.update(scene, company, learn=learn, spare=follower is spare)
            if follower is not order[-1]:
                company.settle(follower.seen)
        for follower in lost:
            follower.seen.frame_size = scene.size
        held = [follower for follower in tracks.values() if not follower.missing]
        if len(held) > 1:
            one, step = divmod(self._turn, len(held) - 1)
            _untangle(held[one % len(held)], held[(one + step + 1) % len(held)])


def _untangle(one: FusedFollower, other: FusedFollower) -> None:
    """Look-alikes can change places as they cross. If each has the other's taught colours, swap them back."""
    for follower, partner in ((one, other), (other, one)):
        colours = follower.matte.colours(oval=0)
        if (
            affinity(colours, partner.model.palette.taught)
            < affinity(colours, follower.model.palette.taught) + _CLEARLY
        ):
            return
    one.pose, other.pose = other.pose, one.pose
    one.motion, other.motion = other.motion, one.motion
    one.seen, other.seen = other.seen, one.seen
    for follower in (one, other):
        follower.start_over(follower.model.anchor)
