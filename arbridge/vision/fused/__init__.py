"""The default method: colour distance holds the object through changes of light; colour masks it and finds it again.

For each object and frame, `follower` does this:

1. `light` divides the lamp out, and `backdrop` marks what is known to be the room.
2. `eye` scores a window round the place that `motion` expects: `detector` on `features`, plus `palette`.
3. `judge` says how far to believe the best place. If not enough, `search` offers others from the whole frame.
4. `fit` refines scale, aspect and angle, and `matte` cuts the mask.
5. `model` learns from the frame, and keeps earlier `likeness`es of itself to go back to.
"""
