"""Every benchmark, as a Markdown table: `python -m tests.bench [PART ...]`."""

import importlib
import platform
import sys

from sim.fuzz.workers import cores

PARTS = {
    "kernel": "kernel:rows",
    "fuzz": "commands:fuzz_rows",
    "jobs": "commands:jobs_rows",
    "exec": "commands:exec_rows",
    "mutants": "commands:mutants_rows",
    "release-fuzz": "release:fuzz_rows",
    "release-mutants": "release:mutant_rows",
    "explore": "explore:reduction_rows",
    "explore-mutants": "explore:mutant_rows",
    "focus": "focus:rows",
    "growth": "scale:growth_rows",
    "stages": "scale:stage_rows",
    "start-up": "commands:start_up_rows",
    "maildir": "maildir:rows",
    "mcp": "mcp_server:rows",
    "service": "service:rows",
    "dm": "dm:rows",
    "memory": "commands:memory_rows",
}

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"No benchmark {', '.join(sorted(unknown))}. There are: {', '.join(PARTS)}.")
print(f"Python {platform.python_version()}, {platform.machine()}, {cores()} cores\n")
print("| Work | Ours | Beside | Ratio |\n|---|---|---|---|")
for part in sys.argv[1:] or PARTS:
    module, function = PARTS[part].split(":")
    for row in getattr(importlib.import_module(f"tests.bench.{module}"), function)():
        print(row, flush=True)
