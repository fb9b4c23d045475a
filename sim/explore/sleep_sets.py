"""Sleep sets: of the orders that differ only in moves that commute, only one is tried.

1. Taking an option puts those before it to sleep, since their own branches try them first. A
   move sleeps until something happens that does not commute with it. The script's steps never
   sleep, so each is judged in every state that it can meet.
2. Moves at different places commute, unless the effect says otherwise. Time commutes only with
   a move that goes unnoticed.
3. Of two unnoticed changes to one file the first is never seen, so no run needs both, unless a
   `settle` between them makes the first one land.
4. A `settle` cannot end while a landing sleeps. A branch in which nothing could wake one is a
   dead end, and is not run if that can be told beforehand.
"""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence

import attrs

from sim.scenario.schedules import Effect, Move


@attrs.frozen
class SleepSet:
    asleep: Mapping[Hashable, Move] = attrs.Factory(dict)  # by key
    # The moves that have happened and are still unnoticed, by place and file.
    unseen: Mapping[Hashable, Move] = attrs.Factory(dict)

    def skips(self, move: Move) -> bool:
        return move.key in self.asleep or (move.place, move.unnoticed) in self.unseen

    def after(
        self, passed_over: Iterable[Move], move: Move | None, effect: Effect, *, settled: bool
    ) -> "SleepSet":
        """`move` is None for a step of the script."""
        if effect.everywhere:
            return SleepSet()
        asleep = dict(self.asleep)
        asleep.update((each.key, each) for each in passed_over)
        asleep = {key: each for key, each in asleep.items() if _commutes(each, move, effect)}
        if settled:  # A fault that comes after it may leave files on their way.
            return SleepSet({key: each for key, each in asleep.items() if each.unnoticed})
        unseen = {key: each for key, each in self.unseen.items() if _commutes(each, move, effect)}
        if move and move.unnoticed and move.place not in effect.places:
            unseen[move.place, move.unnoticed] = move
        return SleepSet(asleep, unseen)


def _commutes(sleeper: Move, move: Move | None, effect: Effect) -> bool:
    if sleeper.place is None or sleeper.place in effect.places:
        return False
    if move and move.place == sleeper.place:
        return bool(move.unnoticed and sleeper.unnoticed)
    return bool(sleeper.unnoticed) or not effect.time_passed


def is_dead_end(
    asleep: Sequence[Move], awake: Sequence[Move], silent: Collection[Hashable]
) -> bool:
    """In a `settle` with no faults to come, whether some sleeping landing can never be woken.

    `silent` has the keys of the landings that are sure to send nothing on.
    """
    places = {move.place for move in awake}
    possible = [move for move in (*asleep, *awake) if move.place in places]
    if any(move.key not in silent for move in possible):
        return False
    noticed = {move.place for move in possible if not move.unnoticed}
    replaced = {(move.place, move.unnoticed) for move in awake}
    return any(
        move.place not in places
        or (move.place not in noticed and (move.place, move.unnoticed) not in replaced)
        for move in asleep
    )
