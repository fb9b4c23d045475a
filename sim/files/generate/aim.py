"""Aiming the generator: the moves of each `--focus` topic, and going on `--from` a scenario."""

from collections.abc import Iterable

from sim.files.generate import edges, faults, junk, traffic
from sim.files.generate.author import Author, Labelled, Move
from sim.files.setup import account_of
from sim.files.verbs import calls, manual_edits, sessions
from sim.files.verbs.faults import Start
from sim.scenario.model import Step, expanded

_CALLS = traffic.PLAIN_CALLS

TOPICS: dict[str, tuple[Move, ...]] = {
    "rename": (
        *(traffic.rename, traffic.join, traffic.leave, traffic.pause, junk.damage),
        *(edges.handover, edges.held_at_the_edge, edges.comeback, edges.cut_short),
        *(edges.full_record, edges.left_unread, edges.name_given_up),
    ),
    "announce": (
        *(traffic.watch, traffic.post, faults.redeliver, faults.crash, junk.slow_write),
        *(edges.outage, edges.race, edges.at_the_window, edges.from_the_future),
        *(_CALLS[calls.Notices], edges.joins_as_it_lands),
    ),
    "receipts": (
        *(_CALLS[calls.Read], _CALLS[calls.Receipts], _CALLS[calls.Unread], traffic.stamp),
        *(junk.receipt, junk.crowd, edges.read_twice, edges.overtaken, edges.cut_short),
    ),
    "retention": (
        *(traffic.idle, faults.jump, faults.forget, junk.dated_message),
        *(edges.a_week_old, edges.at_the_window, edges.from_the_future, edges.one_wrong_clock),
        *(edges.stale_reading, edges.expired_on_a_read_only_disk),
    ),
    "chat": (
        *(traffic.post, traffic.chat, traffic.mark_chat, traffic.setting),
        *(_CALLS[calls.UnreadCount], edges.hidden_agent, edges.overtaken),
    ),
}


def take_over(author: Author, steps: Iterable[Step]) -> None:
    """Begin with these steps, and know who and what they leave behind."""
    author.steps.extend(steps)
    for step in expanded(author.steps):
        author.scope.admit(step)
        if not step.refused:
            _note(author, step.verb)
    author.files = list({each.label: each for each in author.files}.values())


def _note(author: Author, verb: object) -> None:
    match verb:
        case sessions.Join():
            _note_name(author, verb.agent, verb.name)
            author.homes[verb.agent] = verb.engine
            author.accounts[verb.agent] = verb.account or author.account_on(verb.engine)
        case sessions.Rename():
            engine, handle = author.scope.caller(verb.who)
            _note_name(author, handle or author.scope.person_on(engine), verb.name)
        case sessions.Frame() if author.scope.agents.get(verb.agent) == verb.engine:
            _note_name(author, verb.agent, verb.name)
        case sessions.Leave():
            author.names.pop(verb.agent, None)
        case Start(person=str(person)):
            author.note_person(verb.engine, person, account_of(person, verb.account))
        case calls.Send(as_=str(label)):
            to = () if verb.to == "*" else (verb.to,) if isinstance(verb.to, str) else verb.to
            author.files.append(Labelled(label, verb.by, to))
        case calls.Post(as_=str(label)):
            author.files.append(Labelled(label, verb.by, None))
        case manual_edits.Plant(as_=str(label)) if verb.folder in ("messages", "chat"):
            author.files.append(Labelled(label, None, None if verb.folder == "chat" else ()))


def _note_name(author: Author, who: str, name: str) -> None:
    author.names[who] = name
    author.pool += [name] * (name not in author.pool)
