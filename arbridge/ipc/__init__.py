"""The link between the server and games, as docs/protocol.md describes it. Loads neither numba nor OpenCV."""
