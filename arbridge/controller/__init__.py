"""Observations and capture times in; metres, smooth motion, sticks and buttons out. Nothing here sees a pixel."""
