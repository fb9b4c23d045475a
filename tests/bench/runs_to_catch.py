"""The runs that `sim mutants` needs for each files mutant, from three seeds.

`python -m tests.bench.runs_to_catch [SIM]` takes another checkout's `sim`, to compare with.
"""

import json
import subprocess
import sys
from pathlib import Path


def hunts(sim, seed):
    command = [sim, "mutants", "--protocol", "files", "--seed", str(seed), "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)[
        "mutants"
    ]


if __name__ == "__main__":
    sim = sys.argv[1] if sys.argv[1:] else Path(sys.executable).with_name("sim")
    found = [each for seed in range(3) for each in hunts(sim, seed)]
    runs = sorted(each["runs"] for each in found)
    print(f"{len(found)} hunts; missed: {[each['name'] for each in found if not each['caught']]}")
    print(f"median {runs[len(runs) // 2]}, 90th percentile {runs[len(runs) * 9 // 10]}")
    print("slowest:", [(each["name"], each["runs"]) for each in found if each["runs"] >= runs[-5]])
