"""The device and the participant that a command line names. Nothing here adds or changes either."""

from argparse import Namespace
from contextlib import suppress
from os.path import exists, expanduser, isdir

from messages.cli import show
from messages.cli.terminal import BadInput
from messages.errors import Refused
from messages.handle import Handle
from messages.keys import check_key
from messages.participant import Participant, check_name, normal
from messages.real import FolderEngine
from messages.real.opening import Place
from messages.text import did_you_mean, quoted


def place_of(options: Namespace) -> Place:
    """Checks the options that every command takes."""
    for folder in map(expanduser, filter(None, (options.world, options.state))):
        if exists(folder) and not isdir(folder):
            raise BadInput(f"{quoted(folder)} is not a folder.")
    try:
        for name in (options.agent, options.person):
            if name is not None:
                check_name(name)
        if options.account is not None:
            check_key(options.account)
    except Refused as refusal:
        raise BadInput(refusal.reason) from None
    return Place(options.world or ".", options.state or None)


def open_device(options: Namespace, *, read_only: bool = False) -> FolderEngine:
    place = place_of(options)
    place.search_upwards()
    if not place.world.exists() and place.is_new_device():
        raise BadInput(f"There is no folder {quoted(str(place.world))}. `messages init` makes it.")
    engine = place.reopen(read_only=read_only)
    person = engine.local_person()
    if options.person is not None:
        names = {person.name, *(period.name for period in engine.held_names(person.key))}
        if normal(options.person) not in names:
            raise Refused(
                "wrong-person",
                f"{quoted(person.name)} is signed in here, not {quoted(options.person)}."
                f"{did_you_mean(options.person, [person.name])}"
                " `messages init --person NAME` signs in somebody else.",
            )
    if options.agent is None:
        _check_account(person, options.account)
    return engine


def open_as_caller(
    options: Namespace, *, reading: bool = False, telling: bool = True
) -> tuple[FolderEngine, Handle]:
    """With `reading`, the caller may be an agent that has left.

    With `telling`, it is told of its undelivered mail. A script that waits for it must not be.
    """
    engine = open_device(options)
    me = caller_on(engine, options, reading=reading)
    engine.clear_up()
    if telling:
        tell_of_undelivered(me)
    return engine, me


def tell_of_undelivered(me: Handle) -> None:
    with suppress(OSError):  # It is told another time.
        me.spend([each for each in me.peek_undelivered() if show.note(str(each))])


def caller_on(engine: FolderEngine, options: Namespace, *, reading: bool = False) -> Handle:
    if options.agent is None:
        me = engine.caller()
    else:
        me = engine.existing_agent(options.agent, or_former=reading)
    _check_account(me.me(), options.account)
    return me


def _check_account(who: Participant, account: str | None) -> None:
    if account is not None and normal(account) != who.account:
        raise Refused(
            "wrong-account",
            f"The account of {quoted(who.name)} is {quoted(who.account)}, not {quoted(account)}."
            f"{did_you_mean(account, [who.account])} Only `messages init` changes it.",
        )
