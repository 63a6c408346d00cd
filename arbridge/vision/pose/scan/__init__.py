"""What a learnt model gives away from the frames: its quality, a textured mesh, and a copy that is fit to share."""
