"""How well, and how fast, the trackers follow objects: on public clips, and in rendered drills."""
