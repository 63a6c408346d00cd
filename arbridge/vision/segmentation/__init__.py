"""One small learned segmenter, for first masks and for every frame.

segment(patch, colour, prior).probability     # on a patch that the caller has cut
refine_mask(frame, rough_mask)                # the same, with the cutting and the colours done here
"""

from arbridge.vision.segmentation.network import SIDE, SPAN, Segmentation, segment
from arbridge.vision.segmentation.windows import refine_mask

__all__ = ["SIDE", "SPAN", "Segmentation", "refine_mask", "segment"]
