import pytest

import workings as wk
from workings.teaching import catalog


@pytest.mark.parametrize("kind", catalog.KINDS)
def test_questions_are_seeded_and_their_keys_are_marked_right(kind):
    fresh, own = wk.practice(kind, count=8), wk.practice(catalog.example(kind), count=8)
    assert all(len({question.working().render() for question in some}) > 1 for some in (fresh, own))
    assert fresh[0].working() == wk.practice(kind)[0].working()
    for blank in (blank for question in fresh + own for blank in question.blanks):
        assert blank.mark(blank.answer) and not blank.mark("12345") and not blank.mark("") and blank.steps, blank
