"""Time, order, actors, disks and the link. Knows no protocol."""
