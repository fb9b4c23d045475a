"""The service protocol under simulation: actors, ground truth, rules and mutants."""
