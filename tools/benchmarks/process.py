"""Runs a pentodb command as a process of its own, and measures it."""

import json
import os
import subprocess
import time
from typing import Any, NamedTuple

from tools.serving import PENTODB


class Finished(NamedTuple):
    answer: dict[str, Any]
    seconds: float
    cpu_seconds: float
    peak_mebibytes: float


def run_command(*arguments: str, **variables: str) -> Finished:
    """`variables` are added to the environment."""
    command = [*PENTODB, *arguments, "--json"]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | variables) as process:
        assert process.stdout
        answer = json.load(process.stdout)
        _, _, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    return Finished(answer, seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
