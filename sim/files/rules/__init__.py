"""The rules of the files protocol, one subject to a file."""

from sim.files.rules import (
    announce,
    disk,
    listing,
    marks,
    names,
    receipts,
    retention,
    roster,
    sending,
)

RULES = tuple(
    rule
    for subject in (sending, roster, names, listing, announce, receipts, marks, retention, disk)
    for rule in subject.checks
)
