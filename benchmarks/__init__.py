"""Measurements. Run one as ``python -m benchmarks.NAME``; ``--write`` puts its figures into the docs."""
