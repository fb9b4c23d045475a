"""The moves that each `--focus` topic favours, and how a run continues `--from` a scenario."""

from collections.abc import Iterable

from sim.files.generate import faults, junk, traffic
from sim.files.generate.builder import LabelledFile, Move, ScenarioBuilder
from sim.files.generate.edges import clocks, messages, names
from sim.files.setup import account_of
from sim.files.verbs import calls, manual_edits, sessions
from sim.files.verbs.faults import Start
from sim.scenario.model import Step, Verb, expanded

_CALLS = traffic.PLAIN_CALLS

TOPICS: dict[str, tuple[Move, ...]] = {
    "rename": (
        traffic.rename,
        traffic.join,
        traffic.leave,
        traffic.pause,
        junk.damage,
        names.handover,
        names.held_at_the_edge,
        names.comeback,
        names.cut_short,
        names.full_record,
        names.left_unread,
        names.name_given_up,
        clocks.named_on_a_fast_clock,
    ),
    "announce": (
        traffic.watch,
        traffic.post,
        faults.redeliver,
        faults.crash,
        junk.slow_write,
        messages.outage,
        messages.race,
        clocks.at_the_window,
        clocks.from_the_future,
        _CALLS[calls.Notices],
        messages.joins_as_it_lands,
        messages.after_the_notice,
    ),
    "receipts": (
        _CALLS[calls.Read],
        _CALLS[calls.Receipts],
        _CALLS[calls.Unread],
        traffic.stamp,
        junk.receipt,
        junk.many_receipts,
        messages.read_twice,
        messages.overtaken,
        names.cut_short,
    ),
    "retention": (
        traffic.idle,
        faults.jump,
        faults.forget,
        junk.dated_message,
        clocks.a_week_old,
        clocks.at_the_window,
        clocks.from_the_future,
        clocks.one_wrong_clock,
        clocks.stale_reading,
        clocks.gone_for_good,
        clocks.expired_on_a_read_only_disk,
    ),
    "chat": (
        traffic.post,
        traffic.chat,
        traffic.mark_chat,
        traffic.setting,
        _CALLS[calls.UnreadCount],
        names.hidden_agent,
        messages.overtaken,
    ),
}


def begin_with(builder: ScenarioBuilder, steps: Iterable[Step]) -> None:
    """Begin with these steps, and note the participants and files that they create."""
    builder.steps.extend(steps)
    for step in expanded(builder.steps):
        builder.scope.apply(step)
        if not step.refused:
            _note(builder, step.verb)
    builder.files = list({each.label: each for each in builder.files}.values())


def _note(builder: ScenarioBuilder, verb: Verb) -> None:
    match verb:
        case sessions.Join():
            _note_name(builder, verb.agent, verb.name)
            builder.last_engines[verb.agent] = verb.engine
            builder.accounts[verb.agent] = verb.account or builder.account_on(verb.engine)
        case sessions.Rename():
            engine, handle = builder.scope.caller(verb.who)
            _note_name(builder, handle or builder.scope.person_on(engine), verb.name)
        case sessions.Frame() if builder.scope.agents.get(verb.agent) == verb.engine:
            _note_name(builder, verb.agent, verb.name)
        case sessions.Leave():
            builder.names.pop(verb.agent, None)
        case Start(person=str(person)):
            builder.note_person(verb.engine, person, account_of(person, verb.account))
        case calls.Send(as_=str(label)):
            to = () if verb.to == "*" else (verb.to,) if isinstance(verb.to, str) else verb.to
            builder.files.append(LabelledFile(label, verb.by, to))
        case calls.Post(as_=str(label)):
            builder.files.append(LabelledFile(label, verb.by, None))
        case manual_edits.Plant(as_=str(label)) if verb.folder in ("messages", "chat"):
            builder.files.append(LabelledFile(label, None, None if verb.folder == "chat" else ()))


def _note_name(builder: ScenarioBuilder, who: str, name: str) -> None:
    builder.names[who] = name
    builder.name_pool += [name] * (name not in builder.name_pool)
