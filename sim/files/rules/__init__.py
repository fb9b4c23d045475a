"""The rules of the files protocol, one subject to a file. Earlier ones are reported first."""

from sim.files.rules import (
    announce,
    delivery,
    disk,
    listing,
    marks,
    names,
    promises,
    receipts,
    refusals,
    retention,
    roster,
    sending,
)

RULES = tuple(
    rule
    for subject in (
        *(promises, delivery, refusals, sending, roster, listing),
        *(names, announce, receipts, marks, retention, disk),
    )
    for rule in subject.checks
)
