"""The steps of the files protocol. Each module lists its own in `VERBS`."""

from sim.files.verbs import calls, faults, lookups, manual_edits, schedule, sessions
from sim.files.verbs.base import FilesVerb

VERBS: tuple[type[FilesVerb], ...] = (
    *sessions.VERBS,
    *calls.VERBS,
    *lookups.VERBS,
    *faults.VERBS,
    *schedule.VERBS,
    *manual_edits.VERBS,
)
