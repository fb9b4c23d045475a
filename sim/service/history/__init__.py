"""What ought to be so, worked out from the trace with none of the library's logic."""
