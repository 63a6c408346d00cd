"""Exact measurements: of balls and flat printed things, from any tracker's coarse observation, and of a lens."""
