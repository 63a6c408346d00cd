"""The method of "Object tracking using maximum colour distance under illumination change"."""
