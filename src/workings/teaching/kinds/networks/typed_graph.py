"""From a typed expression to its computation graph. The text is parsed, and never run."""

import ast
import re
import unicodedata
import warnings
from collections.abc import Mapping
from fractions import Fraction
from itertools import count

from workings.core.errors import UsageError
from workings.core.exact import parse_number
from workings.explain.values import quote
from workings.teaching.kinds.networks import computation_graph as gates
from workings.teaching.kinds.networks.computation_graph import Gate, Graph, Node

MOST_NODES, _LARGEST_CONSTANT = 40, 10**15
_OPERATORS = {
    ast.Add: gates.PLUS,
    ast.Sub: gates.MINUS,
    ast.Mult: gates.TIMES,
    ast.Div: gates.OVER,
    ast.Pow: gates.TO_THE,
}
_FUNCTIONS = {
    ("exp", 1): gates.EXP,
    ("ln", 1): gates.LOG,
    ("log", 1): gates.LOG,
    ("sqrt", 1): gates.SQRT,
    ("sigmoid", 1): gates.SIGMOID,
    ("σ", 1): gates.SIGMOID,
    ("tanh", 1): gates.TANH,
    ("relu", 1): gates.RELU,
    ("max", 2): gates.MAX,
    ("min", 2): gates.MIN,
}
_AS_IN_PYTHON = str.maketrans({"^": "**", "²": "**2", "³": "**3", "×": "*", "·": "*", "÷": "/", "−": "-", "–": "-"})
_DEFINITION = re.compile(r"([^\W\d]\w*)\s*(?:\([\w\s,]*\)\s*)?=(.*)")
_WHAT_IS_ALLOWED = (
    "Use numbers, names, brackets, + - * / ^, exp, ln, sqrt, sigmoid, tanh, relu, max(a, b) and min(a, b). "
    "Write every product with *."
)


def read_graph(text: str, values: Mapping[str, Fraction]) -> Graph:
    """Each line but the last names a value, as in `h = relu(w * x)`. Other nodes are named u1, u2 and so on."""
    text = _plain(text.translate(_AS_IN_PYTHON))
    lines = [line.strip() for line in re.split(r"[\n;]", text) if line.strip()]
    if not lines:
        raise UsageError("expression: it is empty", "Give one such as (x + y) * z.")
    reader = _Reader({_plain(name): value for name, value in values.items()}, set(re.findall(r"\w+", text)))
    for number, line in enumerate(lines, 1):
        if definition := _DEFINITION.fullmatch(line):
            reader.define(definition[1], definition[2].strip())
        elif number == len(lines):
            reader.define(reader.unused_name("f") if "f" in reader.taken else "f", line)
        else:
            raise UsageError(
                f"expression: {quote(line)} has no name", "Open each line but the last with one, as in h =."
            )
    return reader.graph()


def _plain(text: str) -> str:
    """So that w₁ is w1."""
    return unicodedata.normalize("NFKC", text)


class _Reader:
    def __init__(self, inputs: Mapping[str, Fraction], taken: set[str]) -> None:
        self.inputs, self.taken = inputs, taken | set(inputs)
        self.nodes: dict[str, Node] = {}
        self._line, self._visits = "", 0

    def unused_name(self, letter: str) -> str:
        name = next(name for n in count(1) if (name := f"{letter}{n}") not in self.taken)
        self.taken.add(name)
        return name

    def define(self, name: str, line: str) -> None:
        if name in self.inputs or name in self.nodes:
            raise UsageError(f"expression: {name} is given a value twice", "Give each value a name of its own.")
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(line, mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise UsageError(f"expression: {quote(line)} cannot be read", _WHAT_IS_ALLOWED) from None
        self._line = line
        if isinstance(tree, ast.Name):
            self.nodes[name] = Node(name, gates.SAME, [self._operand(tree)])
        else:
            self.nodes[name] = Node(name, *self._operation(tree))

    def graph(self) -> Graph:
        *inner, output = self.nodes
        used = {operand for node in self.nodes.values() for operand in node.operands}
        if unused := [name for name in [*self.inputs, *inner] if name not in used]:
            raise UsageError(f"expression: {output} does not depend on {quote(unused[0])}", "Use it, or leave it out.")
        return Graph(self.inputs, list(self.nodes.values()))

    def _operand(self, tree: ast.expr) -> str | Fraction:
        if isinstance(tree, ast.Name):
            if tree.id not in self.inputs and tree.id not in self.nodes:
                cure = "Add it to `values`, or define it on an earlier line. Write a product with *, and e^x as exp(x)."
                raise UsageError(f"expression: {quote(tree.id)} has no value", cure)
            return tree.id
        if (constant := self._constant(tree)) is not None:
            return constant
        gate, operands = self._operation(tree)
        name = self.unused_name("u")
        self.nodes[name] = Node(name, gate, operands)
        return name

    def _constant(self, tree: ast.expr) -> Fraction | None:
        """A number as it was typed, such as 0.1, -2 or 1/2."""
        typed = self._text_of(tree).replace(" ", "")
        number = parse_number(typed) if not isinstance(tree, ast.Tuple) else None
        if number is not None and (abs(number) > _LARGEST_CONSTANT or number.denominator > _LARGEST_CONSTANT):
            raise UsageError(f"expression: {quote(typed)} has too many digits", "Give numbers of up to 15.")
        return number

    def _operation(self, tree: ast.expr) -> tuple[Gate, list[str | Fraction]]:
        self._visits += 1
        if self._visits > MOST_NODES:
            raise UsageError(f"expression: it has over {MOST_NODES} operations", "Give a shorter one.")
        match tree:
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return _OPERATORS[type(operator)], [self._operand(left), self._operand(right)]
            case ast.UnaryOp(ast.USub(), operand):
                return gates.NEGATIVE, [self._operand(operand)]
            case ast.Call(ast.Name(name), arguments, []) if (name.lower(), len(arguments)) in _FUNCTIONS:
                return _FUNCTIONS[name.lower(), len(arguments)], list(map(self._operand, arguments))
        raise UsageError(f"expression: {quote(self._text_of(tree))} is no operation that it knows", _WHAT_IS_ALLOWED)

    def _text_of(self, tree: ast.expr) -> str:
        return ast.get_source_segment(self._line, tree) or ""
