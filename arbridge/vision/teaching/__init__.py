"""From a box, a click or a ring to an object's first mask."""
