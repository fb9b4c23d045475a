"""Planted bugs for the files protocol. Nothing in the generator or the rules knows of them."""

from sim.files.mutants import announce, disk, marks, names, receipts, retention, sending

MUTANTS = tuple(
    mutant
    for subject in (sending, names, announce, receipts, marks, retention, disk)
    for mutant in subject.MUTANTS
)
