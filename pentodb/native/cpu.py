"""The CPU that code is compiled for."""

import os
from functools import cache

from llvmlite import binding as llvm


@cache
def target() -> tuple[str, str]:
    """The CPU and its features: this machine's, unless Numba's own variables name others."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    name = os.environ.get("NUMBA_CPU_NAME", "").lower() or llvm.get_host_cpu_name()
    is_generic = os.environ.get("NUMBA_CPU_NAME", "").lower() == "generic"
    features = "" if is_generic else llvm.get_host_cpu_features().flatten()
    features = os.environ.get("NUMBA_CPU_FEATURES", features)
    if os.environ.get("NUMBA_ENABLE_AVX") == "0":
        # It comes last, since a later feature that needs AVX, such as +fma, would switch it on.
        features = f"{features.replace('+avx', '-avx')},-avx".lstrip(",")
    return name, features


def has(feature: str) -> bool:
    """Whether the list of features switches it on. As for LLVM, the last mention counts."""
    return {item[1:]: item[:1] for item in target()[1].split(",")}.get(feature) == "+"
