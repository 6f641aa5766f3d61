#!/usr/bin/env python3
"""Measure all that docs/performance.md shows, or the parts that are named, and rewrite its figures."""

import subprocess
import sys

import report
from engines import HERE

PARTS = {
    "duckdb": "--repeat 7",
    "flink": "--engines freshet flink --flink-parallelism 1 --rows 20000000 --repeat 1",
    "large": "--rows 50000000 --repeat 3 --scaling",
    "stress": "--workloads stress --repeat 1",
}


def main(names: list[str]) -> int:
    if not set(names) <= set(PARTS):
        sys.exit(f"usage: publish.py [{' '.join(PARTS)}]")
    failures = 0
    for name in names or PARTS:
        command = [sys.executable, str(HERE / "run.py"), "--json", str(HERE / "results" / f"{name}.json")]
        done = subprocess.run([*command, *PARTS[name].split()], check=False)
        if done.returncode != 0:
            failures += 1
    report.main()
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
