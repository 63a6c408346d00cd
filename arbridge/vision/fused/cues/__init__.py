"""The sources of evidence that a candidate shows the object. `cue` has their interface, and `model` lists them."""
