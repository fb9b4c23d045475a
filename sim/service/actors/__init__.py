"""The devices, the service and the handoff transport, and the network between them."""
