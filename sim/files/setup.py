"""The `engines` of a scenario."""

import attrs

from messages.text import quoted
from sim.files.stored import account_for, is_key, is_name, nfc
from sim.scenario.model import about_entry
from sim.scenario.values import DAY, Drift, Offset

ENGINES_MAX = 200
CLOCK_ERROR_MAX_MS = 3650 * DAY


@attrs.frozen
class EngineSetup:
    person: str
    account: str | None = None
    skew: Offset = attrs.field(default=Offset(0))
    drift: Drift = attrs.field(default=Drift(0))
    late: bool = False  # it has never run, and waits for a `start` step

    def __attrs_post_init__(self) -> None:
        if abs(self.skew) > CLOCK_ERROR_MAX_MS:
            raise ValueError(f"a clock may be {CLOCK_ERROR_MAX_MS // DAY}d wrong at most")
        if not is_name(nfc(self.person)):
            raise ValueError(f"{quoted(self.person)} is no name: use 1 to 64 printable characters")
        if self.account == "" or not is_key(f"person-{self.signed_in()}"):
            raise ValueError(
                f"{quoted(self.signed_in())} is no account: use a short, printable word"
            )

    def signed_in(self) -> str:
        return account_for(nfc(self.person)) if self.account is None else nfc(self.account)


@attrs.frozen
class Setup:
    engines: dict[str, EngineSetup]

    def __attrs_post_init__(self) -> None:
        if not 1 <= len(self.engines) <= ENGINES_MAX:
            raise ValueError(f"there must be 1 to {ENGINES_MAX} engines")
        for name in self.engines:
            with about_entry("engines", name):
                if not is_key(name):
                    raise ValueError(
                        f"{quoted(name)} is no engine name: use a short, printable word"
                    )
