"""The rigid tracker's parameters. Pixels are those of a viewport, lengths are in sizes, and angles in degrees."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RigidParameters:
    side: float = 104.0
    margin: int = 24
    keyframe_angle: float = 7.0
    keyframe_error: float = 1.0
    reference_angle: float = 20.0
    most_angle: float = 45.0
    least_facing: float = 0.25
    contour_facing: float = 0.4
    curvature: float = 1.5
    gap: float = 9.0
    patches: int = 80
    lines: int = 44
    correlation: float = 0.75
    corner: float = 3.0
    thickness: float = 0.66
    relief_spread: float = 0.6
    slant_spread: float = 0.35
    bend_spread: float = 0.3
    first_spread: float = 0.35
    later_spread: float = 0.5
    contour_spread: float = 0.7
    inertia: float = 0.9
    turn_spread: float = 1.5
    inlier: float = 12.0
    window: int = 8
    steps: int = 2
    damping: float = 5.0
    shutter: float = 0.35
    convexity: float = 10.0
    most_drift: float = 12.0
    contours: bool = True
    mirror: bool = True
    grow: bool = True
    converged: float = 0.03
    most_steps: int = 4
    outlier: float = 30.0
    flips: bool = True
    flip_margin: float = 6.0
    most_misfit: float = 1.5
    shape_from: int = 1
    shape_spread: float = 0.2
    rim_spread: float = 0.35
    loops: bool = True
