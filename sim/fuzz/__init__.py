"""Generated scenarios in bulk: finding failures, shrinking them, and hunting mutants."""
