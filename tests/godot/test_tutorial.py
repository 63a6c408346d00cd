import re
from pathlib import Path

import numpy as np
import pytest

from testkit.godot.engine import Godot
from testkit.solids import about, make_stick, seen

TUTORIAL = Path(__file__).parents[2] / "docs/tutorials/godot.md"
BUILD = """
    kept.rig = add(load("res://addons/arbridge/rig.tscn").instantiate())
    kept.rig.get_node("Follower").free()
    kept.rig.get_node("Occluder").free()
    for name in given:
        var script = GDScript.new()
        script.source_code = given[name]
        script.reload()
        var node = Node3D.new()
        node.set_script(script)
        kept[name] = add(node, {}, kept.rig)
"""
ON_THE_SHELF = "kept.shelf.cans.filter(func(can): return can.position.y > 0.04 and can.position.length() < 0.2).size()"


def scripts():
    return dict(re.findall(r"```gdscript\n# (\w+)\.gd\n(.*?)```", TUTORIAL.read_text("utf-8"), re.S))


@pytest.mark.engine
def test_the_sword_follows_a_stick_and_clears_the_shelf(project, server):
    def hold(x):
        server.objects["ball"] = seen(make_stick(0.3), (x, 0.05, -0.7), about("z", np.pi))  # Pointing down.

    with Godot(project, server.port) as godot:
        godot.run(BUILD, scripts())
        hold(-0.3)
        godot.show(server)
        godot.run("await tree.create_timer(0.5).timeout")
        ends = godot.get("[kept.sword.to_global(Vector3.ZERO), kept.sword.to_global(Vector3.FORWARD)]")
        assert np.ravel(ends) == pytest.approx([-0.3, 0.2, -0.7, -0.3, -0.1, -0.7], abs=1e-5)
        assert godot.get(ON_THE_SHELF) == 5

        for x in (-0.3, -0.15, 0, 0.15, 0.3):
            hold(x)
            server.snapshot.time += 1 / 30
            godot.wait(f"ARBridge.sequence == {server.publish(server.snapshot, None)}")
            godot.run("await tree.physics_frame")
        godot.wait(f"{ON_THE_SHELF} == 0", 10)

        server.press("ball", "push")
        godot.show(server)
        assert godot.get(ON_THE_SHELF) == 5
