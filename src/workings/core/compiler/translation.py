"""Numba types a kernel and writes it as LLVM's instructions. Nothing is optimised or run here.

Left to itself, Numba optimises each function that it meets and makes machine code of it, and does so again in each
caller. `assembly` does both once, for a kernel with all that it calls.
"""

import inspect
from collections.abc import Callable, Iterator
from typing import Any

from llvmlite import binding as llvm
from numba import types
from numba.core import compiler
from numba.core.codegen import CodeLibrary
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin


class Instructions(CodeLibrary):  # type: ignore[misc]
    """Takes the place of Numba's library of code, and only keeps what it is given."""

    def __init__(self, name: str) -> None:
        super().__init__(cpu_target.target_context.codegen(), name)
        self._module = llvm.parse_assembly(str(self.create_ir_module(name)))
        self._called: list[Any] = []

    def add_ir_module(self, module: Any) -> None:
        self._module.link_in(llvm.parse_assembly(str(module)))

    def add_linking_library(self, library: Any) -> None:
        self._called.append(library)

    def finalize(self) -> None:
        """There is nothing to finish."""

    def get_function(self, name: str) -> Any:
        return self._module.get_function(name)

    def get_llvm_str(self) -> str:
        return str(self._module)

    def get_asm_str(self) -> str:
        raise NotImplementedError("instructions have no machine code")

    def modules(self, seen: set[Any]) -> Iterator[Any]:
        """This function's module, and once each those of all that it calls."""
        yield self._module
        for library in self._called:
            if library in seen:
                continue
            seen.add(library)
            if isinstance(library, Instructions):
                yield from library.modules(seen)
            else:  # one of Numba's own, such as `max`
                yield library._get_module_for_linking()


class Translator:
    """One function's translations, by the types of its arguments. Other translated functions can call it."""

    def __init__(self, function: Callable[..., Any], *, checks_bounds: bool) -> None:
        self._function, self._checks_bounds = function, checks_bounds
        self._translations: dict[tuple[Any, ...], Any] = {}
        self.__name__ = function.__name__
        self._make_callable()

    def translate(self, argument_types: tuple[Any, ...]) -> Any:
        """Numba's `CompileResult`, whose library is `Instructions`."""
        if argument_types not in self._translations:
            self._translations[argument_types] = compiler.compile_extra(
                cpu_target.typing_context,
                cpu_target.target_context,
                self._function,
                argument_types,
                return_type=None,
                flags=self._flags(),
                locals={},
                library=Instructions(self.__name__),
            )
        return self._translations[argument_types]

    def _flags(self) -> Any:
        flags = compiler.Flags()
        flags.nrt = False  # no allocation, so no counting of references
        flags.error_model = "numpy"  # no test for zero before a division
        flags.forceinline = True
        flags.boundscheck = self._checks_bounds
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        return flags

    def _make_callable(self) -> None:
        parameters, translate = inspect.signature(self._function), self.translate

        class Call(AbstractTemplate):  # type: ignore[misc]
            key = self

            def generic(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
                # Without `unliteral`, each constant that is passed would cost a translation.
                given = tuple(map(types.unliteral, parameters.bind(*args, **kwargs).args))
                return translate(given).signature.replace(pysig=parameters)

        infer_global(self, types.Function(Call))

        @lower_builtin(self, types.VarArg(types.Any))  # type: ignore[untyped-decorator]
        def emit_call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            callee = translate(signature.args)
            context.add_linking_libs([callee.library])
            return context.call_internal(builder, callee.fndesc, signature, values)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Numba accepts only what is callable as a function."""
        return self._function(*args, **kwargs)
