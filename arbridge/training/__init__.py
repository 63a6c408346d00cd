"""Learn an object from a folder of images and masks, and propose the masks that are missing."""
