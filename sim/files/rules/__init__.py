"""The rules of the files protocol, one subject to a file."""

from sim.files.rules import announce, disk, marks, names, receipts, retention, sending

RULES = tuple(
    rule
    for subject in (sending, names, announce, receipts, marks, retention, disk)
    for rule in subject.checks
)
