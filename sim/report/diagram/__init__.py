"""From a `Drawing` to coordinates: `rows` chooses what to show, and `layout` places it."""
