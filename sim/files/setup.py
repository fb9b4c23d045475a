"""The `engines` of a scenario."""

import zlib

import attrs

from sim.files.names import is_key, is_name, nfc
from sim.files.port.requests import EVERYTHING
from sim.scenario.model import about_entry, unknown
from sim.scenario.values import DAY, Drift, DriftRange, Offset, OffsetRange
from sim.text import quoted

ENGINES_MAX = 200
CLOCK_ERROR_MAX_MS = 3650 * DAY


def account_of(person: str, account: str | None) -> str:
    """The default is the name in lower case, or its checksum if that is too long or unprintable."""
    if not is_name(nfc(person)):
        raise ValueError(f"{quoted(person)} is not a valid name: use 1 to 64 printable characters")
    if account is None:
        lower = nfc(person).lower()
        return lower if is_key(f"person-{lower}") else f"{zlib.crc32(lower.encode()):08x}"
    if account == "" or not is_key(f"person-{nfc(account)}"):
        raise ValueError(f"{quoted(account)} is not a valid account: use a short, printable word")
    return nfc(account)


@attrs.frozen
class EngineSetup:
    person: str
    account: str | None = None
    skew: OffsetRange | Offset = attrs.field(default=Offset(0))
    drift: DriftRange | Drift = attrs.field(default=Drift(0))
    late: bool = False  # it has never run, and waits for a `start` step
    empty: bool = False  # it is late, and its replica begins to sync only when it starts
    machine: str | None = None  # another engine, whose machine and clock it shares

    def __attrs_post_init__(self) -> None:
        if abs(self.skew) > CLOCK_ERROR_MAX_MS:
            raise ValueError(f"a clock may be {CLOCK_ERROR_MAX_MS // DAY}d wrong at most")
        if self.machine is not None and (self.skew or self.drift):
            raise ValueError("an engine on another's machine has that engine's skew and drift")
        self.signed_in()

    def signed_in(self) -> str:
        return account_of(self.person, self.account)

    @property
    def starts_late(self) -> bool:
        return self.late or self.empty


@attrs.frozen
class Setup:
    engines: dict[str, EngineSetup]
    needs: tuple[str, ...] = ()  # what an implementation must support, beyond what the steps show

    def __attrs_post_init__(self) -> None:
        if not 1 <= len(self.engines) <= ENGINES_MAX:
            raise ValueError(f"there must be 1 to {ENGINES_MAX} engines")
        for each in self.needs:
            if each not in EVERYTHING:
                raise ValueError(unknown("call or feature", each, sorted(EVERYTHING)).cause)
        for name, engine in self.engines.items():
            with about_entry("engines", name):
                if not is_key(name):
                    raise ValueError(
                        f"{quoted(name)} is not a valid engine name: use a short, printable word"
                    )
                if engine.machine is not None and engine.machine not in self.machines():
                    raise ValueError(unknown("machine", engine.machine, self.machines()).cause)

    def machines(self) -> dict[str, EngineSetup]:
        """Each machine goes by the name of the engine that gives it its clock."""
        return {name: each for name, each in self.engines.items() if each.machine is None}

    def machine_of(self, engine: str) -> str:
        return self.engines[engine].machine or engine
