"""The state that the service should be in, worked out from the trace without the library."""
