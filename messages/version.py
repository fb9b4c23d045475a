"""The installed release."""


def version() -> str:
    from importlib import metadata  # Slow to import.

    return metadata.version("driftpost")
