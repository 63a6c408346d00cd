"""How well 3-D poses are found: on films of known objects moved by hand, and on real clips."""
