"""A small renderer whose pictures come with their exact truth. The demo, the tests and the benchmarks share it.

::

    lens = lens_of((1280, 720), fov=65)
    renderer = Renderer(lens, room((1280, 720)), noise=2.0)
    things = {
        "ball": Thing(Ball(), BodyPose((0.1, 0.0, -0.6))),
        "card": Thing(Card(postcard()), BodyPose((-0.1, 0.0, -0.7), turned(yaw=0.4))),
    }
    pixels = renderer.render(things, lamp=(1.0, 0.7, 0.4), seed=frame_index)
    renderer.truth(things)["ball"].box

A `carton()` or a `wand()` is held in a hand like this::

    held = Thing(wand(), BodyPose((0.0, 0.0, -0.8), turned(roll=0.5)))
    things = {"wand": held, **holding(held, grip=(0.0, -0.1, 0.0), width=0.016)}

Colours are red, green, blue; pictures are BGR. Space and pixels are those of `arbridge.state`.
"""

from arbridge.sources.scene.bodies import Ball, Card
from arbridge.sources.scene.hand import SKINS, holding
from arbridge.sources.scene.props import carton, leaf, postcard
from arbridge.sources.scene.renderer import Renderer, Thing, Truth
from arbridge.sources.scene.room import room
from arbridge.sources.scene.solids import Block, Capsule, Capsules, wand
from arbridge.sources.scene.space import BodyPose, lens_of, turned

__all__ = [
    "SKINS",
    "Ball",
    "Block",
    "BodyPose",
    "Capsule",
    "Capsules",
    "Card",
    "Renderer",
    "Thing",
    "Truth",
    "carton",
    "holding",
    "leaf",
    "lens_of",
    "postcard",
    "room",
    "turned",
    "wand",
]
