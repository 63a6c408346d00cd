"""Poses in 3-D."""
