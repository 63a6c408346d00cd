"""The public clips that the parameters are never tuned on. Changing this list spoils the held-back figures."""

HELD_BACK = ("car1", "couple", "deer", "faceocc1", "liquor", "man")
"""For reporting only: neither the tuner's search nor the accuracy gate in the tests reads them."""
