"""The service protocol under simulation: actors, history, rules and mutants."""
