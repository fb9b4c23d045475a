"""The simulated world: engines, agents and their devices. The link is in the kernel."""
