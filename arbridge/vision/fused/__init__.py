"""The default tracking method. docs/tracking.md explains it, and `track` is the place to start reading.

For each object and frame:

1. `light`, `background` and `occupancy` make a frame `context`: the lamp's gain, and the pixels that are not free.
2. `candidates` finds the best place in a window round where `motion` expects the object.
3. The `cues` score that place. If the log-odds are too low, the `redetector` will `search` the whole frame.
4. `template` refines scale, aspect and angle, `segmentation` cuts the mask, and `drift` corrects slow errors.
5. The `model` learns from the frame, and keeps a `snapshot` or two of itself to go back to.

Every number that can be adjusted is in `parameters`.
"""
