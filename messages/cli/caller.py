"""The device and the participant that a command line names. Nothing here adds or changes either."""

from contextlib import suppress
from os.path import exists, expanduser, isdir

from messages.cli import show
from messages.cli.options import Options
from messages.cli.terminal import BadInput
from messages.errors import Refused
from messages.handle import Handle
from messages.keys import check_key
from messages.participant import Participant, check_name, normal
from messages.real import FolderEngine
from messages.real.opening import DeviceFinder
from messages.text import did_you_mean, quoted


def finder_for(options: Options) -> DeviceFinder:
    """It also checks the options that every command takes."""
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
    return DeviceFinder(options.world or ".", options.state or None)


def open_device(options: Options, *, read_only: bool = False) -> FolderEngine:
    finder = finder_for(options)
    finder.search_upwards()
    if not finder.world.exists() and finder.is_new_device():
        raise BadInput(f"There is no folder {quoted(str(finder.world))}. `messages init` makes it.")
    engine = finder.reopen(read_only=read_only)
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
    options: Options, *, allow_former: bool = False, report: bool = True
) -> tuple[FolderEngine, Handle]:
    """With `allow_former`, the caller may be an agent that has left.

    With `report`, newly undelivered mail is reported on stderr. Each message is reported only
    once, so commands that wait for such news turn this off.
    """
    engine = open_device(options)
    me = find_caller(engine, options, allow_former=allow_former)
    engine.clean_up_and_publish()
    if report:
        report_undelivered(me)
    return engine, me


def report_undelivered(me: Handle) -> None:
    with suppress(OSError):  # A later command reports it.
        me.spend([each for each in me.peek_undelivered() if show.note(str(each))])


def find_caller(engine: FolderEngine, options: Options, *, allow_former: bool = False) -> Handle:
    if options.agent is None:
        me = engine.caller()
    else:
        me = engine.existing_agent(options.agent, or_former=allow_former)
    _check_account(me.me(), options.account)
    return me


def _check_account(who: Participant, account: str | None) -> None:
    if account is not None and normal(account) != who.account:
        raise Refused(
            "wrong-account",
            f"The account of {quoted(who.name)} is {quoted(who.account)}, not {quoted(account)}."
            f"{did_you_mean(account, [who.account])} Only `messages init` changes it.",
        )
