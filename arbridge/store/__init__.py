"""What is remembered from one run to the next: taught objects and camera calibrations."""
