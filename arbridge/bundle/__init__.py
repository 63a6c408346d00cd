"""The server as a folder that needs no Python: how it is built, and how it starts."""
