"""Exact measurements of balls and of flat printed things, starting from any tracker's coarse observation."""
