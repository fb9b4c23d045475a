"""What one engine run knows of the others, and which removals their clocks therefore allow."""

from math import inf

from sim.files.stored import Area, Card, Seat
from sim.files.truth.replica import DATED, WEEK, Replica, before
from sim.scenario.values import DAY, HOUR


class Peers:
    def __init__(self) -> None:
        self.cards: dict[str, Card | None] = {}  # the last that could be read, of each engine
        # For each id that is too far ahead: the engines whose readings have advanced since.
        self.ahead: dict[tuple[Area, str], set[str]] = {}
        self._named: dict[str, list[Seat]] | None = None

    def hear(self, engine: str, there: bool, card: Card | None) -> None:
        old = self.cards.get(engine)
        if not there or (card and card.engine != engine):
            self.cards.pop(engine, None)
            for vouchers in self.ahead.values():
                vouchers.discard(engine)
        else:
            self.cards[engine] = card or old
            if card and old and card.clock_ms > old.clock_ms:
                for vouchers in self.ahead.values():
                    vouchers.add(engine)
        new = self.cards.get(engine)
        if (old and old.seats) != (new and new.seats):
            self._named = None

    def named(self) -> dict[str, list[Seat]]:
        if self._named is None:
            self._named = {}
            for engine in sorted(self.cards):
                for seat in card.seats if (card := self.cards[engine]) else ():
                    self._named.setdefault(seat.name, []).append(seat)
        return self._named

    def find_ahead(self, replica: Replica, now_ms: int) -> None:
        edge = f"{now_ms + DAY + 1:013}"
        ahead: dict[tuple[Area, str], set[str]] = {}
        for area in DATED:
            ids = replica.ids[area]
            if ids and ids[-1] > edge:
                for each in ids[before(ids, now_ms + DAY + 1) :]:
                    ahead[area, each] = self.ahead.get((area, each), set())
        self.ahead = ahead

    def second_clock_ms(self) -> float:
        return max([card.clock_ms for card in self.cards.values() if card], default=-inf)

    def would_remove_sends(self, now_ms: int) -> bool:
        return len([c for c in self.cards.values() if c and c.clock_ms - WEEK > now_ms]) > 1

    def vouch(self, vouchers: set[str], now_ms: int) -> bool:
        """Whether every other engine is among the vouchers, and agrees with this clock."""
        return bool(self.cards) and all(
            engine in vouchers and card and -2 * HOUR <= card.clock_ms - now_ms <= 2 * HOUR
            for engine, card in self.cards.items()
        )
