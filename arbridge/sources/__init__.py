"""Timestamped frames from a camera, a video, a folder of images or the demo scene."""
