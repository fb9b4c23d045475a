"""The exception for every refusal."""


class Refused(Exception):
    """A call was turned down. `code` is stable; the text is for people and may change."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(code, reason)
        self.code = code
        self.reason = reason

    def __str__(self) -> str:
        return self.reason
