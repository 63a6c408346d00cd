"""The position of a ball, from its rim."""

from arbridge.vision.pose.ball.tracker import BallFit, BallTracker

__all__ = ["BallFit", "BallTracker"]
