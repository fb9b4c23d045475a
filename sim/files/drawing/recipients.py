"""Each message's recipients and receipts, as they stand when the run ends."""

from collections.abc import Iterator, Mapping

from messages.text import quoted
from sim.drawing import Message
from sim.files.drawing.tracks import Tracks
from sim.files.explain import stamps_text
from sim.files.stored import Mail, Seat
from sim.files.truth.follow import Truth
from sim.files.truth.reader import is_from, reaches
from sim.files.truth.replica import receipt_path
from sim.files.truth.site import Site


def addressees(mail: Mail) -> str:
    if isinstance(mail.to, tuple):
        return " and ".join(map(quoted, mail.to))
    return "everyone" if mail.to else "the chat"


def message(name: str, mail: Mail, truth: Truth, tracks: Tracks) -> Message:
    origin = truth.history.origins.get(mail.id)
    home = truth.sites[origin.engine] if origin else None
    headings = ("Recipient", "Engine", "Marked", "Receipt there", "Receipt at the sender")
    rows = [
        (
            tracks.of(engine, seat.key),
            engine,
            mark,
            *(_receipt(s, mail, seat) for s in (site, home)),
        )
        for engine, site in truth.sites.items()
        for seat, mark in _recipients(site, mail, tracks.seats[engine])
    ]
    columns = 3 if mail.to is None else 5 if home else 4  # A post draws no receipts.
    summary = f"from {quoted(mail.sender)} to {addressees(mail)}"
    return Message(name, summary, mail.body, headings[:columns], tuple(r[:columns] for r in rows))


def _recipients(site: Site, mail: Mail, seats: Mapping[str, Seat]) -> Iterator[tuple[Seat, str]]:
    for seat in seats.values():
        reader = site.readers[seat.key]
        holds = reader.found_under(seat, site.now_ms)
        meant = site.shows(mail) if mail.to is None else reaches(mail, holds)
        if meant and not is_from(mail, seat, holds):
            marks = reader.chat if mail.to is None else reader.read
            yield seat, "read" if mail.id in marks else "unread"


def _receipt(site: Site | None, mail: Mail, seat: Seat) -> str:
    stub = site.replica.stub(receipt_path(mail.id, seat.key)) if site else None
    return f"as {quoted(stub.name)}: {stamps_text(stub)}" if stub else "none"
