"""A Griffe extension that puts declared options into the reference.

Griffe reads the source, where a function has only `**options`. Its full signature and docstring exist once it is
imported.
"""

import inspect
import pkgutil
from typing import Any

import griffe


class DeclaredOptions(griffe.Extension):
    def on_function_instance(self, *, func: griffe.Function, **_: Any) -> None:
        is_public = func.name == "__init__" or not func.name.startswith("_")
        if not is_public or not any(str(parameter.annotation).startswith("Unpack[") for parameter in func.parameters):
            return
        if func.path.startswith("workings.neural."):  # no page shows these, and they need PyTorch
            return
        imported = pkgutil.resolve_name(func.path)
        if not hasattr(imported, "__signature__"):
            return
        own = [parameter for parameter in func.parameters if parameter.kind is not griffe.ParameterKind.var_keyword]
        declared = list(inspect.signature(getattr(imported, "__func__", imported)).parameters.values())[len(own) :]
        func.parameters = griffe.Parameters(*own, *map(_as_griffe, declared))
        documented = func.parent if func.name == "__init__" else func
        if documented and documented.docstring:
            documented.docstring.value = inspect.getdoc(pkgutil.resolve_name(documented.path)) or ""


def _as_griffe(parameter: inspect.Parameter) -> griffe.Parameter:
    annotation = parameter.annotation
    return griffe.Parameter(
        parameter.name,
        annotation=annotation if isinstance(annotation, str) else inspect.formatannotation(annotation),
        kind=griffe.ParameterKind.keyword_only,
        default=repr(parameter.default),
    )
