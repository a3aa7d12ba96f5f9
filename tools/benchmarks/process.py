"""Runs a pentodb command as a process of its own, and measures it.

A process inherits its parent's peak memory, so this module, run as a small program, stands between.
"""

import json
import os
import resource
import subprocess
import sys
import time
from typing import Any, NamedTuple


class Finished(NamedTuple):
    answer: dict[str, Any]
    seconds: float
    cpu_seconds: float
    peak_mebibytes: float


def run_command(*arguments: str, **variables: str) -> Finished:
    """`variables` are added to the environment."""
    command = [sys.executable, __file__, *arguments]
    return Finished(*json.loads(subprocess.check_output(command, env=os.environ | variables)))


def _measure(arguments: list[str]) -> Finished:
    started = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-m", "pentodb", *arguments, "--json"])
    seconds = time.perf_counter() - started
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Finished(json.loads(output), seconds, cpu_seconds, usage.ru_maxrss / 1024)


if __name__ == "__main__":
    print(json.dumps(_measure(sys.argv[1:])))
