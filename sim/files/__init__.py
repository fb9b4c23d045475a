"""The files protocol under simulation: its actors, history, checks and mutants."""
