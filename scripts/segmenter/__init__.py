"""Trains the segmenter on pictures that it generates itself: ``python -m scripts.segmenter --help``."""
