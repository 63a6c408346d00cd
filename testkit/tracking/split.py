"""The public clips that the parameters are never tuned on. Changing this list spoils the held-back figures."""

HELD_BACK = ("car1", "couple", "deer", "faceocc1", "liquor", "man")
"""For reporting only: neither the tuner's search nor the accuracy gate in the tests reads them."""

HELD_BACK_PROPS = ("blue-toy", "green-ball-sunlit", "grey-cube", "juggle-blue", "juggle-red", "liquor", "shelf-book")
"""The same for `props/`. Objects that share a scene are on the same side."""
