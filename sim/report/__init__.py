"""Results for people and for machines. Every format is made from `sim.result`."""
