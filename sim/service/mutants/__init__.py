"""Planted bugs for the service protocol. Nothing in the generator or the rules knows of them."""

from sim.service.mutants import access, outbox, receipts, states

MUTANTS = tuple(
    mutant for subject in (receipts, outbox, access, states) for mutant in subject.MUTANTS
)
