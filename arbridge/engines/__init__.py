"""Puts the engine clients into a game's project."""
