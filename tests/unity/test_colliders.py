"""What the colliders ask of Unity's physics, which itself cannot be run here."""

import numpy as np
import pytest

from arbridge.state import Kind
from testkit.solids import about, make_box, make_stick, seen

pytestmark = pytest.mark.engine


@pytest.fixture(params=["", "2D"])
def bat(request, unity, server, bridge):
    """The body, its collider, and a function that shows the next camera frame. A metre is one unit of the world."""
    flat = request.param == "2D"
    camera = unity.add("Camera", orthographic=flat, orthographicSize=0.4)
    unity.Screen.width, unity.Screen.height = 640, 480
    unity.add("ARBridgeCamera", camera)
    bridge.extras = "Outlines"
    collider, body, _ = unity.add(f"ARBridgeCollider{request.param}").gameObject.Components[1:]
    unity.until(lambda: bridge.IsConnected)

    def hold(x, angle=0.0, geometry=None, **changes):
        server.objects["ball"] = seen(geometry or make_stick(), (x, 0, -1), about("z", angle), angle=angle, **changes)
        server.snapshot.time += 1 / 30
        sequence = server.publish(server.snapshot, None)
        while bridge.Sequence != sequence:
            unity.Engine.Frame(0)
        unity.Engine.Frame(1 / 30)

    while not collider.enabled:
        hold(-0.3)
    return body, collider, hold


def test_every_step_of_physics_has_the_true_speed_and_spin_and_the_shape_is_kept(bat):
    body, collider, hold = bat
    flat = len(body.position) == 2
    setting = ("Kinematic", "Continuous") if flat else (True, "ContinuousSpeculative")
    assert (body.bodyType if flat else body.isKinematic, body.collisionDetectionMode) == setting
    speeds = []
    for frame in range(1, 16):
        hold(-0.3 + 0.04 * frame, 0.3 * frame)
        speeds.append((body.Velocity[0], body.Spin))
    assert np.array(speeds[4:]) == pytest.approx(np.tile((1.2, 9), (11, 1)), rel=0.01)
    assert collider.Reshapes == 1


def test_an_object_that_is_found_elsewhere_jumps_and_a_new_shape_is_taken(bat):
    body, collider, hold = bat
    hold(0.3, finds=1)
    assert (body.position[0], body.Velocity[0]) == pytest.approx((0.3, 0), abs=0.01)
    for _ in range(16):
        hold(0.3, geometry=make_box(), finds=1)
    assert collider.Reshapes == 2


@pytest.mark.parametrize(("kind", "depth"), [(Kind.RIGID, 0.3), (Kind.SOFT, 0.05)])
def test_the_hull_gives_a_rigid_object_its_depth_and_a_soft_one_gets_a_slab(unity, server, send, kind, depth):
    unity.add("ARBridgeCamera", unity.add("Camera"))
    collider = unity.add("ARBridgeCollider").gameObject.Components[1]
    server.objects["ball"] = seen(make_box((0.3, 0.1, 0.1), kind=kind), (0, 0, -1), about("y", np.pi / 2))
    send(lambda: collider.enabled)
    depths = [collider.transform.TransformPoint(corner)[2] for corner in collider.sharedMesh.vertices]
    assert [min(depths), max(depths)] == pytest.approx([1 - depth / 2, 1 + depth / 2], abs=1e-5)
