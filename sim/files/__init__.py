"""The files protocol under simulation: its actors, ground truth, checks and mutants."""
