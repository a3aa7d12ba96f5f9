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
    return measure([*arguments, "--json"], os.environ | variables)


def measure(arguments: list[str], environment: dict[str, str]) -> Finished:
    """The `answer` is the last line of output, if that is JSON."""
    command = [sys.executable, "-P", __file__, *arguments]
    return Finished(*json.loads(subprocess.check_output(command, env=environment)))


def _measure(arguments: list[str]) -> Finished:
    started = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-P", "-m", "pentodb", *arguments])
    seconds = time.perf_counter() - started
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    answer = json.loads(output.splitlines()[-1]) if "--json" in arguments else {}
    return Finished(answer, seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


if __name__ == "__main__":
    print(json.dumps(_measure(sys.argv[1:])))
