"""A deterministic simulator for the `messages` library."""
