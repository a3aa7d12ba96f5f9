"""Compiles one module's entry points to an object file, as a process of its own.

So the caller never loads Numba, and an interrupt ends the compiling at once.
"""

import gc
import marshal
import os
import sys
from typing import Any

from llvmlite import binding as llvm

from pentodb.native import cache as disk
from pentodb.native.constants import fill_in
from pentodb.native.cpu import target


def _compile(module: str, constants: dict[str, int], tools: str) -> dict[str, Any]:
    if (lowered := disk.read(module, tools)) is None:
        from pentodb.native.lowering import lower  # only this needs Numba

        disk.write(module, tools, lowered := lower(module))
    cpu, features = target()
    machine = llvm.Target.from_default_triple().create_target_machine(
        cpu, features, opt=3, reloc="pic", codemodel="small"
    )
    defined = lowered.pop("definitions")
    parts = [fill_in(part, defined, constants) for part in lowered.pop("code")]
    code = _link(parts, {symbol for symbol, _ in lowered["entries"].values()})
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(code, passes)
    return lowered | {"object": machine.emit_object(code)}


def _link(parts: list[str], exported: set[str]) -> Any:
    code, *others = map(llvm.parse_assembly, parts)
    for other in others:
        code.link_in(other)
    code.verify()
    for symbol in (*code.functions, *code.global_variables):
        if not symbol.is_declaration and symbol.name not in exported:
            symbol.linkage = "internal"  # so that LLVM may inline, change or drop it
    return code


if __name__ == "__main__":
    gc.disable()  # Numba makes many objects and little garbage
    *request, descriptor = marshal.load(sys.stdin.buffer)
    with open(descriptor, "wb") as result:
        marshal.dump(_compile(*request), result)
    os._exit(0)  # freeing those objects would take a while
