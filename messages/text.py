"""Other people's text, made fit to show."""


def printable(text: str, limit: int = 200) -> str:
    """At most `limit` characters on one line, with whatever could steer a terminal spelt out."""
    shown = text[: limit + 1]
    if not shown.isprintable():
        shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in shown)
    return shown if len(shown) <= limit else shown[: limit - 1] + "…"


def quoted(text: str) -> str:
    """Printable, and between quotes that the text cannot close."""
    return '"' + printable(text).replace("\\", "\\\\").replace('"', '\\"') + '"'
