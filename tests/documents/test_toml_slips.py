import tomllib
from random import Random

import pytest

import workings as wk
from workings.documents.toml.places import entries_of
from workings.documents.toml.reading import TomlText

# What was typed, what is marked in it, and words of the message.
SLIPS = [
    ("k = .7", ".7", "Write 0.7."),
    ("row = {N = -.25, V = 1}", "-.25", "Write -0.25."),
    ("x = [1, 7.]", "7.", "Write 7 or 7.0."),
    ("k = 0,7", "0,7", "Write 0.7."),
    ("row = {N = 0,7, V = 0,3}", "0,7", "Write 0.7."),
    ("row = {N = 0.3, V = 0,7}", "0,7", "Write 0.7."),
    ("x = [0,05, 0,95]", "0,05", "Write 0.05."),
    ("x = [0,7, 0,3]", "0,7", "0.7 for one number, or 0, 7 for two"),
    ("x = [[1, 2], [1,5, 2,5]]", "1,5", "1.5 for one number"),
    ("words = 1,000,000", "1,000,000", "Write 1000000"),
    ("k = 3/7", "3/7", 'Write "3/7".'),
    ("x = [1/2, 1/2]", "1/2", 'Write "1/2".'),
    ("x = [1,2/3]", "2/3", 'Write "2/3".'),
    ("row = {N = 3 / 7}", "3 / 7", 'Write "3/7".'),
    ("p = 20%", "20%", "per cent"),
    ("p = 20 %", "20 %", "per cent"),
    ("n = 007", "007", "Write 7,"),
    ("p = 7.5 × 10^-3", "7.5 × 10^-3", "Write 7.5e-3."),
    ("n = 2*3", "2*3", "calculation"),
    ("x = [1, −2]", "−", "Type a plain -"),
    ("x = [1，2]", "，", "Type a plain ,"),
    ("x =\xa01", "\xa0", "Type a plain space"),
    ("x = 1\u200b", "\u200b", "invisible"),
    ("cost = ∞", "∞", "Write inf."),
    ("bias = True", "True", "Write true"),
    ("bias = None", "None", "Leave the entry out"),
    ("x = (1, 2)", "(1", "square brackets"),
    ("x = 1, 2", ",", "square brackets"),
    ('x = "a" "b"', '"', "square brackets"),
    ("x = {1, 2}", "1", "[ ] for a list"),
    ("x = [N = 1]", "[", "curly brackets"),
    ("x = [1 2]", " ", "comma is missing"),
    ('x = ["a" "b"]', " ", "comma is missing"),
    ("row = {N = 0.7 V = 0.3}", " ", "comma is missing"),
    ("x = [[1, 2] [3, 4]]", " ", "comma is missing"),
    ("x = [1, 2; 3, 4]", ";", "Write a comma"),
    ("x = [1,, 2]", ",", "one too many"),
    ("x = 1,", ",", "one too many"),
    ("row = {N = 1,}", ",", "Delete it"),
    ("a = 1, b = 2", ",", "on one line"),
    ("a = 1 b = 2", "b", "on one line"),
    ("text = “fish”", "“", "straight quotes"),
    ('text = "fish”', '"fish”', "no plain quote"),
    ('text = "fish', '"fish', "no closing quote"),
    ("text = 'fish", "'fish", "no closing quote"),
    ('text = """S -> NP', '"""S -> NP', 'End it with """'),
    ('x = ["a, "b"]', '"a, "', "no closing quote"),
    ("text = 'don't go'", "'", "other kind of quotes"),
    ('text = "a "b" c"', '"', "other kind of quotes"),
    ('pattern = "\\w+"', "\\w", "single quotes"),
    ("kind = viterbi", "viterbi", 'Write "viterbi".'),
    ("text = fish swim", "fish swim", 'Write "fish swim".'),
    ("text = information", "information", 'Write "information".'),
    ("x = [fish, swim]", "fish", 'Write "fish".'),
    ("x = [1, 2", "[", "never closed"),
    ("x = [1, 2,", "[", "never closed"),
    ("x = [[1, 2], [3, 4]", "[", "never closed"),
    ("row = {N = 1", "{", "never closed"),
    ("[table", "[", "never closed"),
    ("x = [1, 2}", "}", "Write ]."),
    ("x = [1, 2]]", "]", "closes nothing"),
    ("row = {N = 1,\nV = 2}", "{", "several lines"),
    ("first.N = {V = 2}", "first.N", "already given in line 1"),
    ("first.N.W = 2", "first.N.W", "line 1"),
    ("row = {N = 1, N = 2}", "N", "twice"),
    ("kind: viterbi", ":", "not by a colon"),
    ('row = {"N": 1}', ":", "not by a colon"),
    ('kind "viterbi"', 'kind "viterbi"', "= is missing"),
    ("transition.<s> = {N = 1}", "transition.<s>", 'Write transition."<s>".'),
    ("counts = {the cat = 2}", "the cat", 'Write "the cat".'),
    ("counts = {café = 2}", "café", 'Write "café".'),
    ("end mark = '_'", "end mark", "Write end_mark"),
    ("x =", "=", "no value"),
    ("x == 1", "=", "too many"),
    ("// a remark", "//", "Start it with #"),
    ("x = 1 (cats)", "(cats)", "put # before it"),
]
VALID = """# a remark with [ and "
kind = "a # b"
x = [[1, 2],  # first
     [3, 4]]
row."a b" = {N = 0.5, V = ['x]', '''y''']}
[table]
'quoted' = \"\"\"
S -> "a" [1]
\"\"\"
[[options]]
text = "one"
[[options]]
text = "two"
"""


def marked_part(error):
    quoted, mark, *_ = error.cure.splitlines()
    return quoted[mark.index("^") : len(mark)]


@pytest.mark.parametrize("after", ["", "\nlast = [1]\n"])
@pytest.mark.parametrize(("typed", "place", "words"), SLIPS)
def test_a_slip_is_marked_and_has_its_own_cure(typed, place, words, after):
    with pytest.raises(wk.FormatError) as raised:
        TomlText("own.toml", f"first.N = {{V = 1}}\n{typed}{after}").parse()
    assert raised.value.line == 2 and words in str(raised.value)
    assert marked_part(raised.value).startswith(place), raised.value


def test_a_comma_missing_after_a_row_is_marked_in_that_row():
    with pytest.raises(wk.FormatError, match="line 2: a comma is missing"):
        TomlText("own.toml", "x = [\n  [1, 2]\n  [3, 4],\n]").parse()


def test_the_mark_is_under_its_place_after_wide_letters_and_in_a_long_line():
    with pytest.raises(wk.FormatError) as wide:
        TomlText("own.toml", 'x = ["日本", .5]').parse()
    assert wide.value.cure.splitlines()[1] == " " * (4 + 13) + "^^"
    with pytest.raises(wk.FormatError) as long:
        TomlText("own.toml", f"x = [{'1, ' * 500}.5{', 1' * 500}]").parse()
    assert marked_part(long.value) == ".5" and len(long.value.cure) < 250


@pytest.mark.parametrize("typed", ["[0,1,2]", "[0, 7]", "[[0,1], [1,0]]", "[2,0, 2]", '["0,7", "0,3"]'])
def test_lists_of_whole_numbers_are_not_taken_for_decimals(typed):
    assert TomlText("own.toml", f"x = {typed}").parse() == tomllib.loads(f"x = {typed}")


def test_every_value_is_found_where_it_stands():
    entries = entries_of(VALID)
    found = {path: VALID[entry.value.start : entry.value.end] for path, entry in entries.items()}
    assert found["x", 1, 0] == "3" and found["row", "a b", "V", 0] == "'x]'" and found["options", 1, "text"] == '"two"'
    assert found["table", "quoted"].endswith('[1]\n"""')


def test_any_mistyped_character_gives_our_own_error():
    random, refused = Random(0), 0
    for _ in range(2000):
        place = random.randrange(len(VALID))
        text = VALID[:place] + random.choice([*"[]{},=\"'\\.#:;\n \r\0é“", ""]) + VALID[place + random.randint(0, 9) :]
        try:
            TomlText("own.toml", text).parse()
        except wk.FormatError as error:
            refused += 1
            assert "^" in error.cure and 1 <= error.line <= text.count("\n") + 1
        else:
            assert {path[0] for path in entries_of(text + "\n")} == set(tomllib.loads(text + "\n"))
    assert refused > 500
