"""Runs work with all of this CPU's instructions, or as if it had no AVX-512."""

import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from llvmlite.binding import get_host_cpu_features

HAS_AVX512 = bool(get_host_cpu_features().get("avx512f"))
CPUS = {"AVX-512 on": False, "AVX-512 off": True} if HAS_AVX512 else {"no AVX-512": False}
"""By its title, whether a setting switches AVX-512 off."""


def two_processes(without_avx512: bool) -> ProcessPoolExecutor:
    """The setting holds for our code, for the baselines, and for the commands that they start."""
    switch = _switch_avx512_off if without_avx512 else None
    return ProcessPoolExecutor(2, get_context("spawn"), switch)


def _switch_avx512_off() -> None:
    features = get_host_cpu_features()
    features.update({name: False for name in features if "avx512" in name})
    os.environ["NUMBA_CPU_FEATURES"] = features.flatten()
