"""The steps of a service scenario."""
