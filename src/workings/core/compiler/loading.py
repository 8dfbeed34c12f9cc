"""Puts a kernel's object file into this process, as a built-in function."""

import ctypes
import pickle
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple, NoReturn

from llvmlite import binding as llvm

from workings.core.compiler.arguments import expectations

ENTRY_NAME = "workings_entry"
_METH_FASTCALL = 0x80


class ObjectFile(NamedTuple):
    needed_symbols: list[str]
    code: bytes

    def to_bytes(self) -> bytes:
        return " ".join(self.needed_symbols).encode() + b"\n" + self.code

    @classmethod
    def from_bytes(cls, content: bytes) -> "ObjectFile":
        symbols, code = content.split(b"\n", 1)
        return cls(symbols.decode().split(), code)


def _raise_pickled(pickled: bytes) -> NoReturn:
    error_class, arguments, _location = pickle.loads(pickled)  # a constant of the kernel's own code
    raise error_class(*(arguments or ()))


class Context(NamedTuple):
    """The objects that an entry needs. The `expectations` of its arguments follow them."""

    otherwise: Callable[..., Any]
    fixed: tuple[Any, ...]
    raise_pickled: Callable[[bytes], NoReturn] = _raise_pickled
    none: None = None


class _MethodDefinition(ctypes.Structure):
    """Python's `PyMethodDef`."""

    _fields_ = (("name", ctypes.c_char_p), ("code", ctypes.c_void_p), ("flags", ctypes.c_int), ("doc", ctypes.c_char_p))


_new_builtin = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)(
    ("PyCFunction_NewEx", ctypes.pythonapi)
)


class MachineCode:
    """An object file in memory. It is never unloaded, as a thread may run it until the process ends."""

    def __init__(self, name: str, file: ObjectFile) -> None:
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
        _find_symbols(name, file.needed_symbols)
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(file.code))
        self._engine.finalize_object()
        address = self._engine.get_function_address(ENTRY_NAME)
        self._definition = _MethodDefinition(name.encode(), address, _METH_FASTCALL, None)
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self))

    def function(self, fixed: Sequence[Any], like: Sequence[Any], otherwise: Callable[..., Any]) -> Callable[..., Any]:
        """A function for arguments `like` these, which hands any others to `otherwise`."""
        context = (*Context(otherwise, tuple(fixed)), *expectations(like))
        return _new_builtin(ctypes.addressof(self._definition), context, None)


def _find_symbols(name: str, symbols: list[str]) -> None:
    """LLVM ends the process if one is missing. They are Python's and the C library's, and rarely Numba's."""
    if all(map(llvm.address_of_symbol, symbols)):
        return
    from numba.core.registry import cpu_target

    cpu_target.target_context.refresh()
    if missing := [symbol for symbol in symbols if not llvm.address_of_symbol(symbol)]:
        raise RuntimeError(f"the kernel {name} needs {', '.join(missing)}, which this process lacks")


@cache
def processor() -> tuple[str, str, str]:
    """LLVM's names for this system, its processor, and that processor's features."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    features = ""
    with suppress(RuntimeError):  # not every system tells them
        features = llvm.get_host_cpu_features().flatten()
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def target_machine() -> Any:
    triple, name, features = processor()
    target = llvm.Target.from_triple(triple)
    relocation = {"x86": "static", "ppc": "pic"}.get(target.name[:3], "default")  # what LLVM's loader can place
    return target.create_target_machine(name, features, opt=3, reloc=relocation, codemodel="jitdefault", jit=True)
