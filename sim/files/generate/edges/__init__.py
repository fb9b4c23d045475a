"""Short sequences that aim at the specification's edges, which single moves would seldom hit."""

from sim.files.generate.builder import Moves
from sim.files.generate.edges import clocks, messages, names

MOVES: Moves = {
    names.handover: 25,
    clocks.a_millisecond_apart: 6,
    messages.race: 30,
    names.held_at_the_edge: 6,
    clocks.a_minute_apart: 5,
    clocks.a_week_old: 10,
    clocks.at_the_window: 15,
    clocks.from_the_future: 14,
    clocks.one_wrong_clock: 10,
    clocks.stale_reading: 8,
    clocks.gone_for_good: 6,
    clocks.expired_on_a_read_only_disk: 5,
    names.roster_in_transit: 10,
    clocks.named_on_a_fast_clock: 8,
    messages.after_the_notice: 14,
    messages.question_and_answer: 6,
    names.cut_short: 12,
    messages.largest_message: 6,
    messages.read_twice: 20,
    messages.overtaken: 10,
    names.full_record: 8,
    messages.outage: 12,
    names.left_unread: 8,
    names.name_given_up: 8,
    messages.joins_as_it_lands: 10,
    names.comeback: 10,
    names.hidden_agent: 14,
}
