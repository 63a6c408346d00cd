"""What a person sees: the window of `serve`, and the annotated video of `track`."""
