"""The CPU that code is compiled for."""

import os
from functools import cache

from llvmlite import binding as llvm


@cache
def target() -> tuple[str, str]:
    """The CPU and its features: this machine's, unless Numba's own variables name others."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return (
        os.environ.get("NUMBA_CPU_NAME") or llvm.get_host_cpu_name(),
        os.environ.get("NUMBA_CPU_FEATURES", llvm.get_host_cpu_features().flatten()),
    )


def has(feature: str) -> bool:
    return f"+{feature}" in target()[1].split(",")
