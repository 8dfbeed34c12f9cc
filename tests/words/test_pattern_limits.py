import pytest

import workings as wk
from workings.words.patterns import compile_pattern


@pytest.mark.parametrize(
    "pattern",
    [
        "((a{1000}){1000}){100}",
        "a{9000000}",
        "(?:[)]{900}x){900,}",
        r"(\){900})(?#a remark){900}",
        "(?x) (a{900}) # a remark (\n { 900 }",
        "(" * 20 + "a" + ")+" * 20,
    ],
)
def test_a_pattern_that_would_fill_the_memory_is_refused(pattern):
    with pytest.raises(wk.UsageError, match="repeats its parts"):
        compile_pattern(pattern)


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        (r"\d{4}-\d{2}-\d{2}|(\d{3}[ -]){2}\d{4}", "555-123-4567"),
        ("(a{1,1000}){1,1000}", "aaa"),
        (r"\(a{500}\){500}|[{9000000}]", "9"),
        ("|".join(f"(w{n})+" for n in range(300)), "w7w7"),
    ],
    ids=range(4),
)
def test_ordinary_counts_are_allowed(pattern, text):
    assert compile_pattern(pattern).fullmatch(text)
