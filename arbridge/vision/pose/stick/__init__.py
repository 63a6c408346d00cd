"""The direction in 3-D of a wand, a sword, a pen or a bat.

A stick is modelled as a solid of revolution: a radius and a colour at each of a row of stations along its axis.

    teaching     finds that model in the taught box, as the line about which edges are symmetric
    ridge        finds the line of those colours near where it is expected, or anywhere in the frame
    edges        measures its sides and its ends to a fraction of a pixel, through motion blur
    tilt         tells tilt from depth: both change its length, only depth its width, and only tilt its taper
"""

from arbridge.vision.pose.stick.fit import StickFit
from arbridge.vision.pose.stick.tracker import StickTracker

__all__ = ["StickFit", "StickTracker"]
