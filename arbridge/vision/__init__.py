"""Pixels in, observations out. Nothing here touches a clock, a file, a socket or a window."""
