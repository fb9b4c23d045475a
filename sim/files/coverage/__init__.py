"""Counts of the faults that fired and the situations that were reached.

A rule that holds over runs which never got near its edge proves little, so these are counted.
"""

from sim.files.coverage import faults, situations

CHECKS = (*faults.checks, *situations.checks)
