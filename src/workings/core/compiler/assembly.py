"""Joins a kernel, all that it calls and its entry, optimises them once, and gives an object file."""

from collections.abc import Sequence
from typing import Any

from llvmlite import binding as llvm
from numba.core.compiler_lock import global_compiler_lock

from workings.core.compiler.entry import entry_module, numba_types
from workings.core.compiler.loading import ENTRY_NAME, ObjectFile, target_machine
from workings.core.compiler.translation import Translator


def assemble(translator: Translator, fixed: Sequence[Any] | None, passed: Sequence[Any]) -> ObjectFile:
    """Compile a function for arguments of the same types as these."""
    with global_compiler_lock:
        translation = translator.translate(numba_types([*(fixed or ()), *passed]))
        module = llvm.parse_assembly(str(entry_module(translation, fixed, passed)))
        for part in translation.library.modules(seen=set()):
            module.link_in(part, preserve=True)
        module.verify()
        if any(variable.name.startswith("numba.dynamic.globals") for variable in module.global_variables):
            raise TypeError(f"{translator.__name__} uses a large global array; pass it as an argument")
        _keep_only_the_entry_public(module)
        machine = target_machine()
        _optimise(module, machine)
        needed = [function.name for function in module.functions if function.is_declaration]
        return ObjectFile([name for name in needed if not name.startswith("llvm.")], machine.emit_object(module))


def _keep_only_the_entry_public(module: Any) -> None:
    """Then the optimiser drops each function that it has inlined, and no name clashes with another file's."""
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name != ENTRY_NAME:
            symbol.linkage = llvm.Linkage.internal


def _optimise(module: Any, machine: Any) -> None:
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = True
    tuning.slp_vectorization = False  # as in Numba
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
