"""The type of a field that holds a sentence's words."""

from typing import Annotated, Any

from pydantic import BeforeValidator

from workings.teaching.problems.problem import Problem, Text


def _spelled(name: Any) -> Any:
    """A textbook's observations are often whole numbers, such as the ice creams eaten in a day."""
    return str(name) if type(name) is int else name


def _parted(words: Any) -> Any:
    return words.split() if isinstance(words, str) else words


Words = Annotated[list[Annotated[Text, BeforeValidator(_spelled)]], BeforeValidator(_parted)]


def is_sentence(problem: Problem, name: str) -> bool:
    field = type(problem).model_fields.get(name)
    return field is not None and BeforeValidator(_parted) in field.metadata
