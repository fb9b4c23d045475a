"""Direct messages and a world chat, as synced files."""
