"""Sizes past which arbridge refuses. Each is above what a game brings."""

MAX_OBJECTS = 32
MAX_NAME_LENGTH = 100
MIN_FRAME_SIDE = 16
MAX_FRAME_SIDE = 8192
MIN_OBJECT_SIDE = 4
