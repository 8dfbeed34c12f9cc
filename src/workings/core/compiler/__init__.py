"""From a kernel's Python to a function of machine code that Python can call.

`translation` has Numba turn the kernel into LLVM's instructions, with those of `lowering` for the primitives. `entry`
adds the function that Python calls, and `assembly` optimises the whole into an object file. That file is cached, and
needs only LLVM's loader (`loading`), so a run that compiles nothing never imports Numba.
"""
