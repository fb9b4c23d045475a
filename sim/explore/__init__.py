"""Every schedule of a small scenario."""
