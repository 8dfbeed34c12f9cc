import pytest

import workings as wk

pytestmark = pytest.mark.usefixtures("run")  # which moves to a folder of its own
WORDS = 'kind = "edit-distance"\nsource = "cat"\n'
HMM = 'kind = "viterbi"\nwords = "x"\ntransition.BOS = {N = 1}\n'

LONG_VECTORS = {f"w{word}": [(word * axis + word // 7) % 7 + 1 for axis in range(37)] for word in range(50)}


@pytest.mark.parametrize(
    ("text", "line", "place", "words"),
    [
        (WORDS + 'Traget = "cut"', 3, "Traget", "Did you mean target"),
        (WORDS + 'target = "cut"\ninsert = "one"', 4, '"one"', "give a number"),
        (WORDS + 'candidates = "cut"', 3, '"cut"', "square brackets"),
        (WORDS + 'candidates = [\n"cut",\n7]', 5, "7", "candidates.2: it must be one text"),
        (WORDS + 'target = "cut"\nblanks = [[1, "b"]]', 4, '"b"', "blanks.1.2: it must be a whole number"),
        (WORDS + 'target = "cut"\nblanks = [[9, 9]]', 4, "blanks", "no cell [9, 9]"),
        (WORDS + 'target = "cut"\nask = ["distanse"]', 4, "ask", "Did you mean distance"),
        (WORDS + 'target = "cut"\nties = "both"', 4, '"both"', "'first' or 'last'"),
        (WORDS + 'target = "cut"\n[conventions]\nlog-base = 3', 5, "3", "2, 10"),
        (HMM + 'emission.N = {x = "half"}', 4, '"half"', "emission.N.x: give a number"),
        (HMM + "emission.N = {x = 1.7}", 4, "1.7", "emission.N.x cannot be 1.7"),
        (HMM + "emission.N = {x = 0.7; y = 0.3}", 4, ";", "Write a comma"),
        ('kind = "bpe"\ncounts = {low = 5}\nmerges = 500', 3, "500", "from 1 to 100"),
        ('kind = "transitions"\nheads = [0, 1000000000000000]', 2, "heads", "there is no word"),
        ('kind = "bpe"\n[counts]\nlow = 5\n[other]\nx = 1', 4, "[other]", "no such field"),
        ('kind = "viterbi"\n[emission]\nN = {x = 1}\nwords = "x"', 4, "words", "Move it above"),
        ('[emission]\nN = {x = 1}\nkind = "viterbi"', 3, "kind", "Move it above"),
        ('# mine\nkind = "viterbo"', 2, "kind", "Did you mean viterbi"),
    ],
)
def test_an_error_in_a_field_is_marked_in_the_file(text, line, place, words, tmp_path):
    (tmp_path / "own.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    with pytest.raises(wk.WorkingsError) as raised:
        wk.practice("own.toml")
    first, quoted, mark, *_ = str(raised.value).splitlines()
    assert first.startswith(f"own.toml, line {line}: ") and words in str(raised.value)
    assert quoted[mark.index("^") : len(mark)] == place


def test_a_slip_in_the_course_names_that_file(run, tmp_path):
    (tmp_path / "own.toml").write_text(WORDS + 'target = "cut"')
    (tmp_path / "course.toml").write_text("# ours\nties = last")
    failed = run("solve", "own.toml")
    assert failed.status == 2 and "course.toml, line 2" in failed.err
    assert "    ties = last\n           ^^^^\n" in failed.err


def test_a_long_file_is_refused_unread(tmp_path):
    (tmp_path / "own.toml").write_text("# a remark\n" * 100_000)
    with pytest.raises(wk.FormatError, match="too long"):
        wk.solve("own.toml")


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"kind": "word-split", "text": "a", "pattern": "((a{1000}){1000}){100}"}, "repeats its parts"),
        ({"kind": "word-split", "text": "a", "pattern": "((?1)a)"}, "calls itself"),
        ({"kind": "word-split", "text": "a" * 200, "pattern": r"(.*)(.*)(.*)(.*)\1\2\3\4\d"}, "timed out"),
        ({"kind": "ngram", "counts": {"a": 5}, "vocabulary_size": 10**9, "word": "a"}, "too many words"),
        ({"kind": "analogy", "vectors": LONG_VECTORS, "words": ["w0", "w1", "w2"]}, "too large"),
        (
            {
                "kind": "ngram",
                "algorithm": "witten-bell",
                "counts": {"": 200_000, "a": 5, "a b": 2, "b": 3},
                "followers": {"": 90_000, "a": 2},
                "history": "a",
            },
            "too many|up to",
        ),
    ],
)
def test_a_problem_that_would_run_long_is_refused(fields, words):
    with pytest.raises(wk.UsageError, match=words):
        wk.solve(fields)
