import re

import pytest

import workings as wk
from workings.teaching.catalog import KINDS
from workings.teaching.problems.examples import example
from workings.web.forms.toml import form_of
from workings.web.solve_api import _solved_form, drawn_values

HMM = """kind = "viterbi"
title = "A \\"quoted\\" title"
words = ["a.b", "New York", "मछली"]
blanks = [[1, 2]]
transition."<s>" = {N = 0.10, V = "1/3"}
transition.N = {N = "2/4", V = 0.5}
transition.V = {N = 1}
emission.N = {"a.b" = 0.5, "New York" = 0.25, "मछली" = 1e-7}
emission.V = {"New York" = 1}
[conventions]
end-state = false
log_base = 2
"""


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_survives_its_form(kind):
    first = form_of(example(kind))
    assert wk.solve(_solved_form(first)["text"]).to_dict() == wk.solve(example(kind)).to_dict()
    for form in [first, *({"kind": kind, "values": drawn_values(kind, seed)} for seed in (2, 3, 4))]:
        reply = _solved_form(form)
        again = form_of(reply["text"])
        assert again["values"] == {name: typed for name, typed in form["values"].items() if name in again["values"]}
        assert _solved_form(again)["html"] == reply["html"]


def test_digits_odd_keys_and_conventions_are_kept():
    form = form_of(HMM)
    assert form["values"]["transition"]["cells"] == [["0.10", "1/3"], ["2/4", "0.5"], ["1", ""]]
    text = _solved_form(form)["text"]
    assert form_of(text) == form
    assert wk.solve(text).to_dict() == wk.solve(HMM).to_dict()


def test_another_shape_of_a_field_is_settled_and_an_unknown_field_gives_no_form():
    assert form_of('kind = "tf-idf"\ndocuments = ["a b", "b c"]')["values"]["documents"]["rows"] == ["d1", "d2"]
    assert form_of(HMM + "colour = 1") is None


@pytest.mark.parametrize(
    ("typed", "column", "words"),
    [("x", 1, "Give a number"), ("1", None, "this row add up to"), ("-0,5", 1, "this cell")],
)
def test_a_slip_has_its_place(typed, column, words):
    form = form_of(HMM)
    form["values"]["transition"]["cells"][1][1] = typed
    [slip] = _solved_form(form)["slips"]
    assert (slip["field"], slip["row"], slip["column"]) == ("transition", 1, column)
    assert words.lower() in slip["message"].lower()


def test_a_slip_that_names_no_field_is_found_by_what_was_typed():
    form = form_of(HMM)
    form["values"]["words"] = "a.b unheard"
    assert [slip["field"] for slip in _solved_form(form)["slips"]] == ["words"]
    values = drawn_values("decoding", 1)
    values["after"]["cells"][1][0] = "1,5"
    [slip] = _solved_form({"kind": "decoding", "values": values})["slips"]
    assert (slip["field"], slip["row"], slip["column"]) == ("after", 1, 0)


@pytest.mark.parametrize("kind", KINDS)
def test_slips_speak_of_no_file(kind):
    values = drawn_values(kind, 1)
    for name, typed in values.items():
        for spoilt in ("", "-1", "(?"):
            if isinstance(typed, dict):
                spoilt = typed | {"cells": [[spoilt, *typed["cells"][0][1:]], *typed["cells"][1:]]}
            elif isinstance(typed, list):
                continue
            for slip in _solved_form({"kind": kind, "values": values | {name: spoilt}}).get("slips", []):
                assert not re.search(r"TOML|line \d|--\w|`|[a-z]_[a-z]", slip["message"]), slip
