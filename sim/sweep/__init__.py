"""One scenario over a grid of values and many seeds, with what became of its messages."""
