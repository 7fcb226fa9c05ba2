"""The time from a cold process to `--help`, and to an answer on Chinook once `sync` has profiled it.

Usage: python benchmarks/cold_start.py --data DIR [--plan FILE] [--repeats N]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

QUESTION = "How many tracks are there in each genre?"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds chinook/")
    parser.add_argument("--plan", type=Path, help="run this plan instead of asking the question")
    parser.add_argument("--repeats", type=int, default=10)
    arguments = parser.parse_args()
    answering = ["run", arguments.plan] if arguments.plan else ["ask", QUESTION]
    with tempfile.TemporaryDirectory() as home:
        source = [arguments.data / "chinook" / "chinook.sqlite", "--home", home]
        print(f"sync: {timed('sync', *source)[0]:.2f} s")
        for command in (["--help"], [*answering, *source, "--fresh"]):
            waits, work = zip(*(timed(*command) for _ in range(arguments.repeats)), strict=True)
            print(
                f"{command[0]}: median {median(waits):.2f} s, best {min(waits):.2f} s, first {waits[0]:.2f} s, "
                f"median CPU {median(work):.2f} s"
            )


def timed(*arguments: str | Path) -> tuple[float, float]:
    """The seconds that a command took, and the CPU seconds that it and its workers used."""
    before, began = os.times(), time.monotonic()
    done = subprocess.run([sys.executable, "-m", "groundplan", *arguments], capture_output=True, text=True)
    seconds, after = time.monotonic() - began, os.times()
    if done.returncode:
        sys.exit(f"groundplan {arguments[0]} ended with {done.returncode}:\n{done.stderr}")
    return seconds, after.children_user + after.children_system - before.children_user - before.children_system


if __name__ == "__main__":
    main()
