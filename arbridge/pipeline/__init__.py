"""From frames to controller states: the step that `serve` and `track` share, and what each of them puts round it."""
