"""Measuring a lens: finding a printed board in pictures, and fitting a camera model to its points."""
