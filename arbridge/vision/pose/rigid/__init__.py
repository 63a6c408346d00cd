"""Six axes for a rigid object of unknown shape: keyframe SLAM on the object, from its texture and its outline.

Inside this package axes are OpenCV's (x right, y down, z away from the camera), and lengths are in multiples of the
object's size. The object's frame has the camera's axes at the moment of teaching.
"""

from arbridge.vision.pose.rigid.fit import RigidFit
from arbridge.vision.pose.rigid.relocaliser import Hint
from arbridge.vision.pose.rigid.tracker import RigidTracker

__all__ = ["Hint", "RigidFit", "RigidTracker"]
